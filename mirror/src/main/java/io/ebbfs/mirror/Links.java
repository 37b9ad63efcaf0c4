package io.ebbfs.mirror;

import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Routes;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.Work;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The connections to targets, one for each rule that has had a task lately. For one thread at a
 * time.
 */
final class Links implements AutoCloseable {
  private static final Duration KEEP_IDLE = Duration.ofMinutes(5);

  /** The way to one target. */
  record Link(long rule, Peer peer, EbbClient client, Throttle throttle) {}

  private final Map<Long, Link> current = new HashMap<>();
  private final Map<Link, Long> usedNanos = new HashMap<>();

  /** A rule that has a new grant gets a new link, and its tasks that are running keep the old. */
  Link to(long rule, Work.Link wanted) throws EbbException {
    Peer peer = wanted.getPeer();
    Link link = current.get(rule);
    if (link == null || !link.peer().equals(peer)) {
      Throttle throttle =
          usedNanos.keySet().stream()
              .filter(old -> old.rule() == rule)
              .map(Link::throttle)
              .findAny()
              .orElseGet(() -> new Throttle(System::nanoTime));
      link =
          new Link(
              rule,
              peer,
              EbbClient.connect(Routes.follow(peer.getRoute()), peer::getToken),
              throttle);
      current.put(rule, link);
    }
    link.throttle().setRate(wanted.getBytesPerSecond());
    usedNanos.put(link, System.nanoTime());
    return link;
  }

  /**
   * An offer that got no answer may have opened a file at the target. Its lease runs out only once
   * that client has fallen silent, so further tasks get another.
   */
  void retire(Link link) {
    current.remove(link.rule(), link);
  }

  void closeIdle(Collection<Link> inUse) {
    long now = System.nanoTime();
    inUse.forEach(link -> usedNanos.put(link, now));
    usedNanos.forEach(
        (link, used) -> {
          if (now - used > KEEP_IDLE.toNanos()) {
            retire(link);
          }
        });
    for (Link link : List.copyOf(usedNanos.keySet())) {
      if (!inUse.contains(link) && !link.equals(current.get(link.rule()))) {
        usedNanos.remove(link);
        link.client().close();
      }
    }
  }

  @Override
  public void close() {
    usedNanos.keySet().forEach(link -> link.client().close());
  }
}
