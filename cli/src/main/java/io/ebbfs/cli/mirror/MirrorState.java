package io.ebbfs.cli.mirror;

import io.ebbfs.proto.MirrorStatus;

/** A mirror's state in one word. Scripts rely on these names. */
enum MirrorState {
  CAUGHT_UP,
  SHIPPING,
  FAILING,
  PAUSED;

  static MirrorState of(MirrorStatus mirror) {
    if (mirror.getRule().getPaused()) {
      return PAUSED;
    }
    if (mirror.getFailed() > 0) {
      return FAILING;
    }
    return mirror.getCaughtUp() ? CAUGHT_UP : SHIPPING;
  }
}
