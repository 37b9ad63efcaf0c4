package io.ebbfs.cli.drain;

import io.ebbfs.proto.DrainStatus;

/** How commands name datanodes. */
public final class Targets {
  public static final String HELP =
      "A datanode's name or id, a host, host:port, a pattern such as dn{1...4}, rack:/r1 or"
          + " pool:old.";

  private Targets() {}

  /** The target that means this drain's node and no other. */
  static String of(DrainStatus drain) {
    return drain.getReplaced() ? drain.getNodeId() : drain.getNode();
  }
}
