/** A struct's or union's member. One of an unnamed struct or union type has `fields`, not `type`. */
export interface Field {
  name: string;
  type?: string;
  kind?: 'struct' | 'union';
  fields?: Field[];
  /** Bytes from the start of the outermost struct. */
  offset?: number;
}

export type Type = (
  | { kind: 'alias'; type: string }
  | { kind: 'opaque' }
  | { kind: 'handle'; tag: string }
  | { kind: 'enum'; values: Record<string, number> }
  | { kind: 'struct' | 'union'; size: number; alignment: number; fields: Field[] }
) & {
  /** The library has no typedef for it, so C needs `struct` or `enum` before the name. */
  isTag?: true;
};

/** A pointer with no role is an input of unknown length. roles.js explains the others. */
export type Parameter = [name: string, type: string, role?: string];

export interface Prototype {
  /** The exact exported name, which fixes the ABI version. It is left out if it is the name. */
  symbol?: string;
  returns: string;
  params: Parameter[];
}

/** One library's ABI. Types are listed after those that they use. */
export interface Description {
  toolkit: number;
  /** The functions that our own C calls. */
  core: string[];
  /** The functions that are left out. */
  deprecated: string[];
  constants: Record<string, number>;
  types: Record<string, Type>;
  functions: Record<string, Prototype>;
}

/** What to take from one library's headers. */
export interface Library {
  headers: string[];
  versionMacro: string;
  /** Matches the functions, enums and macros that belong to it. */
  names: string;
  /** Older symbols with the same prototype, to use in place of those that the headers choose. */
  symbols?: Record<string, string>;
  core?: string[];
  /** Only the add-ons call it, so it has no namespace and no typings. */
  isInternal?: boolean;
}

export interface Annotations {
  libraries: Record<string, Library>;
  /** By a pattern for the function, a space, and a pattern for the parameter's whole name. */
  roles: Record<string, string>;
}
