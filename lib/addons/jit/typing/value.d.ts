import type { ArrowFunctionExpression, FunctionDeclaration, FunctionExpression } from 'acorn';
import type { ArrayInfo, Expression, Primitive } from '../ir';
import type { Source } from '../source';
import type { Builder } from './builder';
import type { Scope } from './scope';

export interface Closure {
  kind: 'closure';
  node: ArrowFunctionExpression | FunctionExpression | FunctionDeclaration;
  source: Source;
  scope: Scope;
}

export interface Builtin {
  kind: 'builtin';
  name: string;
  /** The least and the most arguments. */
  arity: [number, number];
  call(builder: Builder, args: Value[]): Value;
  members?: Namespace['members'];
}

export interface Namespace {
  kind: 'namespace';
  name: string;
  members: Readonly<Record<string, Value | ((builder: Builder) => Value)>>;
}

/** What an expression gives. All but an `Expression` exist only while compiling. */
export type Value =
  | Expression
  | Closure
  | Builtin
  | Namespace
  | { kind: 'array'; array: ArrayInfo }
  | { kind: 'list'; values: Primitive[] }
  | { kind: 'text'; text: string }
  | { kind: 'nothing' };
