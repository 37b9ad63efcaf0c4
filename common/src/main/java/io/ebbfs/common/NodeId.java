package io.ebbfs.common;

/** A datanode's identity. It lasts as long as the node's disks, whatever its name or address. */
public record NodeId(String value) {
  @Override
  public String toString() {
    return value;
  }
}
