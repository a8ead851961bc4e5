// The colours that the checks look for on the map.
export const FIRST_TEAM = 0x5cb8ff;
export const SECOND_TEAM = 0xff8ad8;
export const NEUTRAL = 0xd5d0c3;
export const CLAIMED = 0xff6b6b;
export const EXPECTED = 0x6fe3a0;
export const REFUSED = 0xffb84d;
export const DOOR = 0xc98a24;
export const OBSTACLE = 0xb5694f;
export const LINK = 0xa98be0;
export const DECK = 0x5c6e84;
export const LOWEST_GROUND = 0x283039;
// Nothing is painted there.
export const VOID = 0;

export function channels(colour) {
  return {red: colour >> 16, green: (colour >> 8) & 255, blue: colour & 255};
}
