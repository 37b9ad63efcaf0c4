package io.ebbfs.testcluster.chaos;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** The machines that a cluster runs on. */
interface Hosts extends AutoCloseable {
  /** What a partition calls the machine of the campaign's own clients. */
  String CLIENTS = "clients";

  /** Returns its address. */
  String add(String host) throws IOException, InterruptedException;

  /** What goes before a command, for it to run there. */
  List<String> prefix(String host);

  /** Makes a directory, which is a small disk of its own if {@link #areApart}. */
  void addDisk(Path dir) throws IOException, InterruptedException;

  /** Whether hosts can be cut off and disks filled. */
  boolean areApart();

  /** Has a host drop all that comes from the others, and if asked, all that it sends them. */
  void cut(String host, Collection<String> others, boolean bothWays)
      throws IOException, InterruptedException;

  void heal(String host) throws IOException, InterruptedException;

  @Override
  void close() throws IOException;
}
