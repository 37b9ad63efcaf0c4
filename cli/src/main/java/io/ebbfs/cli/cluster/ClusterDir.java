package io.ebbfs.cli.cluster;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of a local cluster.
 *
 * <pre>
 * conf/                 the settings and hosts files that all share, which operators edit
 * run/NAME.properties   what one process adds to them, such as its ports
 * run/NAME.pid          which process it is
 * logs/NAME.log         its log
 * NAME/                 the data that it stores, and nothing else
 * </pre>
 */
public record ClusterDir(Path root) {
  private static final Pattern MEMBER_FILE =
      Pattern.compile("([a-z]+)([1-9]\\d{0,5})\\.properties");

  Path conf() {
    return root.resolve("conf");
  }

  Path settingsFile() {
    return conf().resolve(Config.FILE_NAME);
  }

  Path run() {
    return root.resolve("run");
  }

  Path logs() {
    return root.resolve("logs");
  }

  boolean exists() {
    return Files.exists(namenode().settingsFile());
  }

  ClusterDir existing() throws EbbException {
    if (!exists()) {
      throw new EbbException(
          NOT_FOUND,
          "There is no local cluster in %s; name another with --dir, or run 'ebb cluster start'.",
          root);
    }
    return this;
  }

  /** The only one, or the first of a pair. */
  Member namenode() {
    return member(Role.NAMENODE, 1);
  }

  Member datanode(int number) {
    return member(Role.DATANODE, number);
  }

  Member mirrorWorker() {
    return member(Role.MIRROR_WORKER, 1);
  }

  Member zooKeeper() {
    return member(Role.ZOOKEEPER, 1);
  }

  Member member(Role role, int number) {
    return new Member(this, role, number);
  }

  boolean hasPair() {
    return Files.exists(zooKeeper().settingsFile());
  }

  List<Member> datanodes() throws IOException {
    return all(Role.DATANODE);
  }

  /** In the order of their numbers. */
  List<Member> all(Role role) throws IOException {
    try (Stream<Path> files = Files.list(run())) {
      return files
          .map(file -> MEMBER_FILE.matcher(file.getFileName().toString()))
          .filter(name -> name.matches() && name.group(1).equals(role.prefix()))
          .map(name -> member(role, Integer.parseInt(name.group(2))))
          .sorted(Comparator.comparingInt(Member::number))
          .toList();
    }
  }

  public List<Member> members() throws IOException {
    if (!exists()) {
      return List.of();
    }
    List<Member> members = new ArrayList<>();
    for (Role role : Role.values()) {
      members.addAll(all(role));
    }
    return members;
  }

  /** The members with these names, all of which must exist. */
  public List<Member> members(List<String> names) throws IOException {
    List<Member> all = members();
    List<String> known = all.stream().map(Member::name).toList();
    for (String name : names) {
      if (!known.contains(name)) {
        throw new EbbException(
            NOT_FOUND,
            "The cluster has no process '%s'; it has %s.",
            name,
            String.join(", ", known));
      }
    }
    return all.stream().filter(member -> names.contains(member.name())).toList();
  }

  /** Keeps out other commands that change the cluster, until it is closed. */
  Closeable lock(Console console) throws IOException {
    Files.createDirectories(run());
    FileChannel file = FileChannel.open(run().resolve("lock"), CREATE, WRITE);
    try {
      if (file.tryLock() == null) {
        console.note("Waiting for another 'ebb cluster' command in " + root + " to finish.");
        file.lock();
      }
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }
}
