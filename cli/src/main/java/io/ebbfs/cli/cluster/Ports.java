package io.ebbfs.cli.cluster;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.io.Closer;
import com.google.common.net.InetAddresses;
import io.ebbfs.common.EbbException;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Picks ports that will still be free when a daemon binds them, and at its next start.
 *
 * <p>They lie outside the range that the kernel gives to outgoing connections, and come in aligned
 * blocks that are wholly free. The first port of a block is held until this is closed, so that a
 * cluster which starts at the same moment passes the block over.
 */
public final class Ports implements Closeable {
  private static final String HOST = "127.0.0.1";
  private static final Path EPHEMERAL_RANGE = Path.of("/proc/sys/net/ipv4/ip_local_port_range");
  private static final int LOWEST = 10_000;
  private static final int HIGHEST = 65_535;
  private static final int BLOCK = 20;

  private final Set<Integer> taken;
  private final Deque<Integer> untriedBlocks = new ArrayDeque<>();
  private final Deque<Integer> free = new ArrayDeque<>();
  private final Closer claims = Closer.create();

  /** Never picks from {@code taken}, the ports of daemons that may not be running now. */
  public Ports(Set<Integer> taken) throws IOException {
    this.taken = taken;
    Range<Integer> ephemeral = ephemeralRange();
    List<Integer> outside = new ArrayList<>();
    List<Integer> inside = new ArrayList<>();
    for (int first = LOWEST; first + BLOCK <= HIGHEST; first += BLOCK) {
      (ephemeral.isConnected(Range.closed(first, first + BLOCK)) ? inside : outside).add(first);
    }
    // Some machines make every port ephemeral, so those are the last resort.
    for (List<Integer> blocks : List.of(outside, inside)) {
      Collections.shuffle(blocks);
      untriedBlocks.addAll(blocks);
    }
  }

  private static Range<Integer> ephemeralRange() throws IOException {
    List<String> ends =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(Files.readAllLines(EPHEMERAL_RANGE).get(0));
    return Range.closed(Integer.valueOf(ends.get(0)), Integer.valueOf(ends.get(1)));
  }

  /** A loopback address, as {@code host:port}. */
  public String next() throws IOException {
    while (free.isEmpty()) {
      if (untriedBlocks.isEmpty()) {
        throw new EbbException(IO_ERROR, "No ports are free on %s; stop another cluster.", HOST);
      }
      claim(untriedBlocks.remove());
    }
    return HOST + ":" + free.remove();
  }

  private void claim(int first) throws IOException {
    List<Integer> rest = IntStream.range(first + 1, first + BLOCK).boxed().toList();
    if (!Collections.disjoint(rest, taken)) {
      return;
    }
    try {
      claims.register(listen(first));
      for (int port : rest) {
        listen(port).close();
      }
      free.addAll(rest);
    } catch (BindException inUse) {
      // The caller tries another block.
    }
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddresses.forString(HOST));
  }

  @Override
  public void close() throws IOException {
    claims.close();
  }
}
