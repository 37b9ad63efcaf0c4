package io.ebbfs.datanode.transfer;

import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.BlockPermit;
import io.ebbfs.common.security.BlockVerifier;
import io.ebbfs.proto.BlockGrant.Mode;
import io.ebbfs.proto.FramedRead;
import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.net.InetSocketAddress;

/**
 * Decides who may connect to the transfer port and what they may copy or read, and audits refusals.
 */
final class Reception {
  /** A source needs one; many may share an address. */
  private static final int MAX_CONNECTIONS_PER_ADDRESS = 256;

  private static final int MAX_READERS_PER_ADDRESS = 512;
  private static final AttributeKey<Multiset<String>> COUNTED_IN =
      AttributeKey.valueOf("countedIn");

  private final BlockVerifier tokens;
  private final NodeId self;
  private final Multiset<String> connections = ConcurrentHashMultiset.create();
  private final Multiset<String> readers = ConcurrentHashMultiset.create();

  Reception(BlockVerifier tokens, NodeId self) {
    this.tokens = tokens;
    this.self = self;
  }

  /** Counts a new connection, or closes it if it is one too many. */
  @SuppressWarnings("FutureReturnValueIgnored")
  boolean admit(Channel channel) {
    String origin = originOf(channel);
    channel.attr(COUNTED_IN).set(connections);
    channel.closeFuture().addListener(closed -> channel.attr(COUNTED_IN).get().remove(origin));
    return count(channel, connections, MAX_CONNECTIONS_PER_ADDRESS, "transfer connections");
  }

  /** Counts a client apart, so that those on a datanode's host cannot keep its copies out. */
  boolean admitReader(Channel channel, long protocol, FramedRead first) throws EbbException {
    Frames.requireSameVersion(protocol);
    checkRead(channel, first);
    channel.attr(COUNTED_IN).getAndSet(readers).remove(originOf(channel));
    return count(channel, readers, MAX_READERS_PER_ADDRESS, "connections for reading");
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static boolean count(Channel channel, Multiset<String> open, int most, String kind) {
    String origin = originOf(channel);
    if (open.add(origin, 1) < most) {
      return true;
    }
    EbbException why =
        new EbbException(LIMIT_EXCEEDED, "An address may have %d %s open.", most, kind);
    Audit.refused(null, origin, "transfer connection", why);
    channel.close();
    return false;
  }

  void checkRead(Channel channel, FramedRead read) throws EbbException {
    try {
      tokens.verify(read.getToken()).requireRead(read.getRequest());
    } catch (EbbException e) {
      BlockId block = new BlockId(read.getRequest().getReplica().getBlockId());
      Audit.refused(null, originOf(channel), "read of " + block, e);
      throw e;
    }
  }

  void checkHello(Channel channel, long protocol, String token) throws EbbException {
    try {
      Frames.requireSameVersion(protocol);
      BlockPermit permit = tokens.verify(token);
      permit.requireMode(Mode.CONNECT);
      if (!permit.nodeId().equals(self.value())) {
        throw new EbbException(
            NOT_FOUND, "Another datanode (%s) has taken over the target's address.", self);
      }
    } catch (EbbException e) {
      Audit.refused(null, originOf(channel), "transfer connection", e);
      throw e;
    }
  }

  void checkCopy(Channel channel, long block, long length, String token) throws EbbException {
    try {
      tokens.verify(token).requireCopy(block, length, self.value());
    } catch (EbbException e) {
      Audit.refused(null, originOf(channel), "copy of " + new BlockId(block), e);
      throw e;
    }
  }

  /**
   * For one that is closed before its first frame. The audit log rations what strangers can cause.
   */
  void turnedAway(Channel channel, String why) {
    EbbException refusal = new EbbException(UNAUTHENTICATED, "It was closed: %s.", why);
    Audit.refused(null, originOf(channel), "transfer connection", refusal);
  }

  private static String originOf(Channel channel) {
    return channel.remoteAddress() instanceof InetSocketAddress at ? at.getHostString() : "unknown";
  }
}
