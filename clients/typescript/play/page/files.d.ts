// The bundler puts the file's bytes into the page.
declare module '*.navmesh' {
  const bytes: Uint8Array;
  export default bytes;
}
