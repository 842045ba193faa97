/** A struct's or union's member. One of an unnamed struct or union type has `fields`, not `type`. */
export interface Field {
  name: string;
  type?: string;
  kind?: 'struct' | 'union';
  fields?: Field[];
  /** Bytes from the start of the outermost struct. */
  offset?: number;
}

export type Type =
  | { kind: 'alias'; type: string }
  | { kind: 'handle'; tag: string }
  | { kind: 'enum'; values: Record<string, number> }
  | { kind: 'struct' | 'union'; size: number; fields: Field[] };

export interface Prototype {
  /** The exact exported name, which fixes the ABI version. */
  symbol: string;
  returns: string;
  params: [name: string, type: string][];
}

/** One library's ABI. Types are listed after those that they use. */
export interface Description {
  toolkit: number;
  constants: Record<string, number>;
  types: Record<string, Type>;
  functions: Record<string, Prototype>;
}

/** What to take from one library's headers. */
export interface Annotations {
  headers: string[];
  defines: string[];
  versionMacro: string;
  macros: string[];
  /** Types that no listed function names, such as flags. */
  types: string[];
  symbols: string[];
}
