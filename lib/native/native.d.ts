// The addon's functions. A resource is named by its id, and held weakly through its `owner`.

import type { MemoryStats, PointerAttributes } from '../../index';

type Id = number;
type Bytes = ArrayBufferView;
type Opened = { id: Id; start: number };
export type ProgramInput = { location: number; type: number; length: number };
/** `code`, `action` and `modifiers` are GLFW's numbers, and `name` is a printing key's. */
export type WindowInput = { type: 'move' | 'scroll' | 'button' | 'key'; name?: string } & Record<
  'x' | 'y' | 'code' | 'action' | 'modifiers',
  number
>;
export type CompilerOutput = { status: number; code: string; lowered: string[] } & Record<
  'log' | 'ptx' | 'cubin',
  Buffer
>;

export interface Native {
  connect(makeError: Function, listener: (id: Id) => void): void;
  getEnvironment(name: string): string | undefined;
  loadDriver(
    path: string,
    names: string[],
    values: string[],
    settings: string,
  ): { path: string; settings: string };
  driverVersion(): number;
  keepAlive(yes: boolean): void;

  rawFind(
    path: string,
    symbol: string,
    thunk?: string,
  ): { entry: number; address: number } | undefined;
  rawCall(entry: number, address: number, slots: number): void;
  rawCallToReset(entry: number, address: number, slots: number, device: number): void;
  rawAddress(bytes: Bytes): number;
  rawRead(target: Bytes, address: number): void;
  rawText(address: number): string | undefined;
  statusIsFatal(status: number): boolean;

  release(id: Id): void;
  isLive(id: Id): boolean;
  ownerOf(id: Id): object | undefined;
  sweep(): void;
  setInScope(yes: boolean): void;
  trim(): void;
  takeReleasedReference(): object | undefined;

  deviceCount(): number;
  deviceCurrent(): number;
  deviceIdentity(
    device: number,
    uuidOut: Bytes,
  ): { name: string; pciBusName: string; totalMemory: number };
  deviceAttribute(device: number, attribute: number): number;
  deviceByPciBusId(id: string): number;
  deviceGetFlags(device: number): number;
  deviceSetFlags(device: number, flags: number): void;
  deviceMemoryInfo(device: number): { free: number; total: number };
  deviceActivate(device: number): void;
  devicePush(device: number): void;
  devicePop(): void;
  deviceSynchronize(device: number): void;
  deviceReset(device: number): void;
  deviceCanAccessPeer(device: number, peer: number): boolean;
  deviceSetPeerAccess(device: number, peer: number, enabled: boolean): void;

  ncclUniqueId(path: string): Buffer;
  ncclCreate(
    owner: object,
    path: string,
    device: number,
    id: Bytes,
    rank: number,
    size: number,
  ): Id;
  ncclSubmit(communicator: Id, goal: number, timeout: number, rows: Bytes, stream?: Id): Id;
  ncclWait(request: Id): Id;
  ncclOutcome(request: Id): { outcome: number; detail: string };

  jpegCreate(owner: object, device: number, path: string): Id;
  jpegEncode(codec: Id, memory: Id, byteOffset: number, ...shapeAndQuality: number[]): Id;
  jpegDecode(codec: Id, memory: Id, byteOffset: number, ...shapeAndFile: (number | Bytes)[]): Id;
  jpegOutcome(codec: Id): { file?: Buffer; problem?: string; isUsable: boolean };

  allocateInOrder(owner: object, device: number, bytes: number, stream: Id): Id;
  allocateDevice(
    owner: object,
    device: number,
    bytes: number,
    isolated: boolean,
    exact: boolean,
  ): Id;
  allocatePinned(owner: object, device: number, bytes: number): Id;
  allocateManaged(owner: object, device: number, bytes: number): Id;
  registerHost(owner: object, device: number, bytes: Bytes): Id;
  wrapForeign(owner: object, ptr: number, bytes: number, hostReference: object): Id;
  hostView(memory: Id): ArrayBuffer;
  memoryAddress(memory: Id): number;
  memoryPeekAddress(memory: Id): number;
  memoryCapacity(memory: Id): number;
  memoryDevice(memory: Id): number;
  memoryAttributes(memory: Id): PointerAttributes;
  memoryUse(memory: Id, stream: Id): void;
  memorySynchronize(memory: Id): void;
  memoryStats(device?: number): MemoryStats;

  copy(
    order: number,
    stream: Id | undefined,
    bytes: number,
    target: Id,
    targetOffset: number,
    source: Id,
    sourceOffset: number,
  ): void;
  fill(
    order: number,
    stream: Id | undefined,
    bytes: number,
    target: Id,
    offset: number,
    pattern: Bytes,
  ): void;
  copyBox(
    order: number,
    stream: Id | undefined,
    widthInBytes: number,
    height: number,
    depth: number,
    sides: Float64Array,
  ): void;
  transferNow(isUpload: boolean, bytes: number, memory: Id, offset: number, host: Bytes): void;
  transferBegin(isUpload: boolean, bytes: number, memory: Id, offset: number): Id;
  transferStep(transfer: Id, host: Bytes): number;
  preferHugePages(host: Bytes): void;

  surfaceCreate(owner: object, device: number, fields: Float64Array): Id;
  surfaceHandle(surface: Id): number;
  textureCreate(owner: object, fields: Float64Array, source: Id, offset?: number): Id;
  textureHandle(texture: Id, version: number): number;
  textureUse(textureOrSurface: Id, stream: Id, isSurface: boolean): void;

  exportMemory(owner: object, memory: Id, handleOut: Bytes, endsWithOwner: boolean): Opened;
  exportEvent(owner: object, event: Id, handleOut: Bytes): Opened;
  openMemory(
    owner: object,
    device: number,
    handle: Bytes,
    offset: number,
    bytes: number,
    extent: Float64Array,
  ): Id;
  openEvent(owner: object, device: number, handle: Bytes): Id;
  strandedBytes(): number;

  shareableOpen(owner: object, device: number, bytes: number, descriptor?: number): Id;
  shareableExport(memory: Id): number;
  shareableLend(owner: object, memory: Id): Id;

  socketOpen(name: string, listens: boolean): number;
  socketPeerIsThisUser(socket: number): boolean;
  socketTakeDescriptor(socket: number, descriptor: number): number;
  socketSend(socket: number, bytes: Bytes, descriptors: Int32Array): number;
  socketReceive(socket: number, bytesOut: Bytes, descriptorsOut: number[]): number;
  closeDescriptor(descriptor: number): void;

  streamCreate(owner: object, device: number, priority: number): Id;
  streamBorrow(device: number, handle: number): Id;
  streamDefault(device: number): Id;
  streamHandle(stream: Id): number;
  streamPriority(stream: Id): number;
  streamQuery(stream: Id): boolean;
  streamSynchronize(stream: Id): void;

  eventCreate(owner: object, device: number, timing: boolean, interprocess: boolean): Id;
  eventBorrow(owner: object, device: number, handle: number): Id;
  eventHandle(event: Id): number;
  eventRecord(event: Id, stream: Id): void;
  eventWait(event: Id, stream: Id): void;
  eventQuery(event: Id): boolean;
  eventSynchronize(event: Id): void;
  eventElapsed(start: Id, end: Id): number;

  waitForStream(stream: Id): Id;
  waitForEvent(event: Id): Id;
  waitForDevice(device: number): Id;
  waitForMemory(memory: Id, stream?: Id): Id;
  transferUnattended(transfer: Id, bytes: Bytes): Id;
  waitForTransfer(transfer: Id): Id;
  waitPoll(wait: Id, microseconds?: number): boolean;
  waitInBackground(wait: Id): void;

  compilerDescribe(path: string, builtins: string): { version: number; architectures: number[] };
  compilerPrepare(
    path: string,
    builtins: string,
    source: string,
    name: string,
    headerNames: string[],
    headers: string[],
    flags: string[],
    expressions: string[],
  ): Id;
  linkerPrepare(
    device: number,
    target: number,
    inputs: Bytes,
    layout: Uint32Array,
    names: string[],
  ): Id;
  compilerStart(compilation: Id): Id;
  compilerFinish(compilation: Id): CompilerOutput;
  demangle(symbol: string): string | undefined;

  moduleCheckImage(image: Bytes): void;
  moduleLoad(owner: object, device: number, image: Bytes): Id;
  moduleBorrow(owner: object, device: number, handle: number): Id;
  moduleHandle(module: Id): number;
  moduleSymbols(module: Id): string[] | undefined;
  moduleGlobal(owner: object, module: Id, symbol: string): Id | undefined;
  kernelFind(owner: object, module: Id, symbol: string): Id | undefined;
  kernelHandle(kernel: Id): number;
  kernelAttribute(kernel: Id, attribute: number): number;
  kernelParameterSizes(kernel: Id): number[] | undefined;
  kernelBestBlock(kernel: Id, sharedBytes: number): number;
  kernelAttach(kernel: Id, block: Bytes, offsets: Uint32Array): void;
  launch(kernel: Id): void;
  sequenceCreate(owner: object, device: number, description: Bytes, words: Bytes): Id;
  sequenceRun(sequence: Id, stream: Id, bindings: Bytes): void;
  libraryRoutine(owner: object, device: number, library: number, owned: Bytes, parent?: Id): Id;

  graphBegin(owner: object, device: number, priority: number): { id: Id; stream: Id };
  graphEnd(graph: Id): void;
  graphLaunch(graph: Id, stream?: Id): void;

  profilerAttach(path: string): boolean;
  rangePush(name: string): void;
  rangePop(): void;
  rangeStart(name: string): bigint;
  rangeEnd(id: bigint): void;

  glCreateContext(
    owner: object,
    device: number,
  ): { id: Id; renderer: string; version: string; isShared: boolean };
  glEnter(context: Id): void;
  glLeave(context: Id): void;

  d3d11Register(
    owner: object,
    device: number | undefined,
    address: number,
    isTexture: boolean,
  ): { id: number; device: number };
  glRegister(
    owner: object,
    device: number | undefined,
    name: number,
    target: number,
    flags: number,
  ): { id: Id; device: number };
  glResourceHandle(resource: Id): number;
  glMap(resources: Id[], stream?: Id): void;
  glUnmap(resources: Id[], stream?: Id): void;
  glMappedMemory(owner: object, resource: Id): Id;
  glImageShape(
    resource: Id,
  ): Record<'width' | 'height' | 'depth' | 'channels' | 'bytesPerPixel', number>;
  glCopyImage(
    resource: Id,
    stream: Id | undefined,
    intoImage: boolean,
    memory: Id,
    offset: number,
  ): void;

  glResizeFrame(context: Id, width: number, height: number): void;
  glReadFrame(context: Id, buffer: number, asFloats: boolean): void;
  glFence(context: Id): void;
  glHasPassedFence(context: Id): boolean;
  glClear(context: Id, color: Float32Array): void;
  glCreateBuffer(context: Id, bytes: number): number;
  glDeleteBuffer(context: Id, buffer: number): void;
  glTransferBuffer(context: Id, buffer: number, isUpload: boolean, host: Bytes): void;
  glLoadTexture(
    context: Id,
    unit: number,
    buffer: number,
    width: number,
    height: number,
    channels: number,
    type: number,
    filter: number,
    wrap: number,
  ): void;
  glCreateProgram(
    context: Id,
    vertex: string,
    fragment: string,
  ): { name: number } & Record<'attributes' | 'uniforms', Record<string, ProgramInput>>;
  glDeleteProgram(context: Id, program: number): void;
  glSetUniform(
    context: Id,
    program: number,
    location: number,
    components: number,
    values: Bytes,
  ): void;
  glSetAttribute(
    context: Id,
    location: number,
    buffer: number,
    components: number,
    type: number,
    stride: number,
    offset: number,
    isPerInstance: boolean,
  ): void;
  glSetConstantAttribute(context: Id, location: number, vector: Float32Array): void;
  glSetStorage(context: Id, buffer: number): void;
  glDraw(
    context: Id,
    program: number,
    mode: number,
    count: number,
    indices: number,
    indexType: number,
    blend: number,
    depthTest: boolean,
    vertexCount: number,
    instanceCount: number,
  ): void;

  windowOpen(
    owner: object,
    device: number,
    width: number,
    height: number,
    title: string,
    isResizable: boolean,
  ): { id: Id; renderer: string; version: string; isShared: boolean };
  windowPoll(context: Id): {
    inputs: WindowInput[];
    size: [number, number];
    pixels: [number, number];
    scale: number;
    isDamaged: boolean;
    isClosed: boolean;
  };
  windowPresent(context: Id): void;
  windowSetTitle(context: Id, title: string): void;
}
