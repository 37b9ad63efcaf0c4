package io.ebbfs.mirror;

import com.google.common.collect.Maps;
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
  record Link(EbbClient client, Throttle throttle) {}

  private record Key(long rule, Peer peer) {}

  private final Map<Key, Link> links = new HashMap<>();
  private final Map<Link, Long> usedNanos = new HashMap<>();

  /** A rule that has a new grant gets a new link, and its tasks that are running keep the old. */
  Link to(long rule, Work.Link wanted) throws EbbException {
    Key key = new Key(rule, wanted.getPeer());
    Link link = links.get(key);
    if (link == null) {
      link =
          new Link(
              EbbClient.connect(Routes.follow(key.peer().getRoute()), key.peer()::getToken),
              new Throttle(System::nanoTime));
      links.put(key, link);
    }
    usedNanos.put(link, System.nanoTime());
    return link;
  }

  void setRate(long rule, long bytesPerSecond) {
    Maps.filterKeys(links, key -> key.rule() == rule)
        .values()
        .forEach(link -> link.throttle().setRate(bytesPerSecond));
  }

  void closeIdle(Collection<Link> inUse) {
    long now = System.nanoTime();
    inUse.forEach(link -> usedNanos.put(link, now));
    for (Link link :
        List.copyOf(
            Maps.filterValues(usedNanos, used -> now - used > KEEP_IDLE.toNanos()).keySet())) {
      usedNanos.remove(link);
      links.values().remove(link);
      link.client().close();
    }
  }

  @Override
  public void close() {
    links.values().forEach(link -> link.client().close());
  }
}
