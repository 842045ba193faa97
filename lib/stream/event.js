'use strict';

const { checkDevice, checkDeviceOption } = require('../device/device');
const { finished, renewed, throwIfCoveredFailed } = require('../device/work');
const { exportEvent, openEvent } = require('../memory/ipc');
const { addon } = require('../native/addon');
const { ADOPT, Lifetime, Resource } = require('../native/lifetime');
const { checkBoolean, checkInteger, checkOptions, isObject, typeError } = require('../util/check');

class EventState {
  lifetime = new Lifetime();
  device = 0;
  timing = false;
  interprocess = false;
  isImported = false;
  wasRecorded = false;
  /**
   * The work that came before it, when it was last recorded.
   * @type {import('../device/work').Coverage | undefined}
   */
  coverage;

  liveId() {
    return this.lifetime.liveId('event');
  }
}

/** @param {unknown} options */
function createEvent(options) {
  const given = checkOptions(options, ['timing', 'interprocess', 'device']);
  const state = new EventState();
  state.timing = checkBoolean('timing', given.timing ?? false);
  state.interprocess = checkBoolean('interprocess', given.interprocess ?? false);
  if (state.timing && state.interprocess) {
    throw new TypeError('An event can have timing or be interprocess, but not both');
  }
  state.device = checkDevice(given.device);
  state.lifetime.id = addon().eventCreate(state, state.device, state.timing, state.interprocess);
  return state;
}

/** @type {(name: string, event: unknown) => EventState} */
let checkEvent;

class CUDAEvent extends Resource {
  #state;

  /**
   * @param {unknown} [options]
   * @param {EventState} [adopted]
   */
  constructor(options, adopted) {
    const state = options === ADOPT && adopted ? adopted : createEvent(options);
    super(state.lifetime);
    this.#state = state;
  }

  /**
   * @param {unknown} handle
   * @param {unknown} [options]
   */
  static fromIpcHandle(handle, options) {
    const state = new EventState();
    state.isImported = true;
    openEvent(handle, state, options);
    return new CUDAEvent(ADOPT, state);
  }

  /**
   * @param {unknown} handle
   * @param {unknown} [options]
   */
  static fromHandle(handle, options) {
    const raw = checkInteger('handle', handle, 1);
    const state = new EventState();
    state.device = checkDeviceOption(options);
    // Only the driver knows, so it is left to refuse.
    state.timing = state.interprocess = state.wasRecorded = true;
    state.lifetime.id = addon().eventBorrow(state, state.device, raw);
    return new CUDAEvent(ADOPT, state);
  }

  get handle() {
    // Whoever has the handle can record it unseen.
    this.#state.wasRecorded = true;
    return addon().eventHandle(this.#state.liveId());
  }

  get device() {
    return this.#state.device;
  }

  query() {
    return addon().eventQuery(this.#state.liveId());
  }

  synchronize() {
    addon().eventSynchronize(this.#state.liveId());
    const { coverage } = this.#state;
    if (coverage) throwIfCoveredFailed(renewed(coverage));
    return this;
  }

  /** @param {unknown} [options] */
  finished(options) {
    const { coverage } = this.#state;
    return finished(options, coverage && renewed(coverage), () =>
      addon().waitForEvent(this.#state.liveId()),
    );
  }

  /** @param {unknown} start */
  elapsedSince(start) {
    const states = [checkEvent('start', start), this.#state];
    const [from, to] = states.map((state) => state.liveId());
    if (!states.every((state) => state.timing)) {
      throw new TypeError('Both events must be made with { timing: true }');
    }
    if (!states.every((state) => state.wasRecorded)) {
      throw new TypeError('Both events must have been recorded');
    }
    if (states[0].device !== states[1].device) {
      throw new TypeError('Both events must be on one device');
    }
    return addon().eventElapsed(from, to);
  }

  getIpcHandle() {
    const state = this.#state;
    const id = state.liveId();
    if (state.isImported) {
      throw new TypeError('An opened event cannot be exported again. Pass on its handle');
    }
    if (!state.interprocess) {
      throw new TypeError('Only an event made with { interprocess: true } can be exported');
    }
    return exportEvent(id, state.device);
  }

  close() {
    this.dispose();
  }

  static {
    checkEvent = (name, event) => {
      if (isObject(event) && #state in event) return event.#state;
      throw typeError(name, 'a CUDAEvent', event);
    };
  }
}

exports.CUDAEvent = CUDAEvent;
exports.checkEvent = checkEvent;
