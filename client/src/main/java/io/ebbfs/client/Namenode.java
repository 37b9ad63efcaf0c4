package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.STANDBY;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.NamenodeAddress;

/**
 * A namenode that a client may call.
 *
 * @param peer its name in errors
 */
record Namenode(String id, HostAndPort address, String peer) {
  static Namenode at(NamenodeAddress namenode) {
    return new Namenode(namenode.id(), namenode.address(), "the namenode at " + namenode.address());
  }

  /** Whether a call's failure is a reason to try the other namenode of a pair. */
  static boolean turnedAway(EbbException failure) {
    return failure.code() == STANDBY || failure.code() == UNREACHABLE;
  }
}
