package io.ebbfs.namenode.hosts;

import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.rows.NodeRow;

/** What a datanode registered with. */
public record HostIdentity(
    String id, String name, String hostname, String ip, int port, String rack, String pool) {
  public static HostIdentity of(NodeRow row) {
    return of(row.getAddress(), row.getHostname());
  }

  public static HostIdentity of(NodeAddress at, String hostname) {
    return new HostIdentity(
        at.getId(), at.getName(), hostname, at.getHost(), at.getPort(), at.getRack(), at.getPool());
  }
}
