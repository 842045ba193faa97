// These two come with no typings.

declare module 'prebuildify' {
  function prebuildify(options: object, done: (error?: Error) => void): void;
  export = prebuildify;
}

declare module 'node-gyp-build' {
  export function path(folder: string): string;
}
