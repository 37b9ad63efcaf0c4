package io.ebbfs.testcluster.chaos;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.FormatMethod;
import io.ebbfs.testcluster.bench.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Each host has a network namespace on one bridge, and each disk is a file system in memory. This
 * process must have network and mount namespaces of its own, as bin/chaos gives it.
 */
final class NamespaceHosts implements Hosts {
  /** A range that is kept for examples. */
  private static final String NETWORK = "192.0.2.";

  private final Map<String, String> addresses = new HashMap<>(Map.of(CLIENTS, NETWORK + 1));
  private final List<Path> disks = new ArrayList<>();

  NamespaceHosts() throws IOException, InterruptedException {
    if (Commands.run(new ProcessBuilder("ip", "-oneline", "link", "show", "up"))
        .lines()
        .findAny()
        .isPresent()) {
      throw new IOException(
          "This is not a blank network namespace; start the campaign with bin/chaos.");
    }
    run("ip link set lo up");
    run("ip link add switch type bridge");
    run("ip address add %s1/24 dev switch", NETWORK);
    run("ip link set switch up");
  }

  @Override
  public String add(String host) throws IOException, InterruptedException {
    String address = NETWORK + (10 + addresses.size());
    addresses.put(host, address);
    run("ip netns add %s", host);
    run("ip link add %s master switch up type veth peer name eth0 netns %s", host, host);
    run("ip -n %s address add %s/24 dev eth0", host, address);
    run("ip -n %s link set eth0 up", host);
    run("ip -n %s link set lo up", host);
    return address;
  }

  @Override
  public List<String> prefix(String host) {
    return List.of("nsenter", "--net=/run/netns/" + host);
  }

  @Override
  public void addDisk(Path dir) throws IOException, InterruptedException {
    Commands.run(
        new ProcessBuilder(
            "mount",
            "-t",
            "tmpfs",
            "-o",
            "size=600m",
            "disk",
            Files.createDirectories(dir).toString()));
    disks.add(dir);
  }

  @Override
  public boolean areApart() {
    return true;
  }

  @Override
  public void cut(String host, Collection<String> others, boolean bothWays)
      throws IOException, InterruptedException {
    String set = others.stream().map(addresses::get).collect(joining(","));
    run(
        "ip netns exec %s nft add table ip chaos ; add chain ip chaos in { type filter hook input"
            + " priority 0 ; } ; add rule ip chaos in ip saddr {%s} drop",
        host, set);
    if (bothWays) {
      run(
          "ip netns exec %s nft add chain ip chaos out { type filter hook output priority 0 ; } ;"
              + " add rule ip chaos out ip daddr {%s} drop",
          host, set);
    }
  }

  @Override
  public void heal(String host) throws IOException, InterruptedException {
    run("ip netns exec %s nft delete table ip chaos", host);
  }

  @FormatMethod
  private static void run(String words, Object... arguments)
      throws IOException, InterruptedException {
    Commands.run(
        new ProcessBuilder(
            Splitter.on(' ').splitToList(String.format(Locale.ROOT, words, arguments))));
  }

  /** Leaves the network blank again. */
  @Override
  public void close() throws IOException {
    for (String host : Sets.difference(addresses.keySet(), Set.of(CLIENTS))) {
      tidy("ip", "link", "delete", host);
      tidy("ip", "netns", "delete", host);
    }
    tidy("ip", "link", "delete", "switch");
    tidy("ip", "link", "set", "lo", "down");
    for (Path disk : disks) {
      tidy("umount", "--lazy", disk.toString());
    }
  }

  private static void tidy(String... command) throws IOException {
    new ProcessBuilder(command).inheritIO().start().onExit().join();
  }
}
