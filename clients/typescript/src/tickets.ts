/** Reads a ticket in hex, as `formatTicket` and `navgate ctl admit_player` write it. */
export function parseTicket(text: string): Uint8Array {
  const digits = text.trim();
  if (!/^([0-9a-f]{2})+$/i.test(digits)) throw new RangeError('A ticket is pairs of hex digits. Copy it whole.');
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** A ticket in hex, for a battle server to send to its player in JSON. */
export function formatTicket(ticket: Uint8Array): string {
  return Array.from(ticket, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
