package io.ebbfs.testcluster.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** Every host is this one, so no root is needed. */
final class LoopbackHosts implements Hosts {
  @Override
  public String add(String host) {
    return "127.0.0.1";
  }

  @Override
  public List<String> prefix(String host) {
    return List.of();
  }

  @Override
  public void addDisk(Path dir) throws IOException {
    Files.createDirectories(dir);
  }

  @Override
  public boolean areApart() {
    return false;
  }

  @Override
  public void cut(String host, Collection<String> others, boolean bothWays) {
    throw new UnsupportedOperationException("loopback cannot be partitioned");
  }

  @Override
  public void heal(String host) {}

  @Override
  public void close() {}
}
