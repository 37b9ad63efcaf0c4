package io.ebbfs.testcluster.chaos;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds whether calls could each have taken effect at one moment between their start and their end.
 * It follows time, and keeps every way in which the calls that are under way may have gone so far.
 */
final class Linearizability {
  /** A state, and the calls under way that have taken effect in it. */
  private record Way(List<Integer> state, Set<NameOperation> taken) {}

  private record Event(long nanos, boolean isEnd, NameOperation call) {}

  private Linearizability() {}

  /** The first call whose answer no order explains. */
  static Optional<NameOperation> firstInexplicable(Collection<NameOperation> history) {
    List<Event> events =
        history.stream()
            .flatMap(
                call ->
                    Stream.of(
                        new Event(call.beganNanos(), false, call),
                        new Event(call.endedNanos(), true, call)))
            .sorted(Comparator.comparingLong(Event::nanos).thenComparing(Event::isEnd))
            .toList();

    Set<NameOperation> underWay = new HashSet<>();
    Set<Way> ways =
        Set.of(new Way(Collections.nCopies(NameOperation.NAMES, NameOperation.ABSENT), Set.of()));
    for (Event event : events) {
      if (!event.isEnd()) {
        underWay.add(event.call());
        continue;
      }
      ways =
          reachable(ways, underWay).stream()
              .filter(way -> way.taken().contains(event.call()))
              .map(
                  way ->
                      new Way(
                          way.state(),
                          Set.copyOf(Sets.difference(way.taken(), Set.of(event.call())))))
              .collect(toSet());
      underWay.remove(event.call());
      if (ways.isEmpty()) {
        return Optional.of(event.call());
      }
    }
    return Optional.empty();
  }

  private static Set<Way> reachable(Set<Way> from, Set<NameOperation> underWay) {
    Set<Way> found = new HashSet<>(from);
    Deque<Way> unexplored = new ArrayDeque<>(from);
    while (!unexplored.isEmpty()) {
      Way way = unexplored.remove();
      for (NameOperation call : Sets.difference(underWay, way.taken())) {
        call.applyTo(way.state())
            .map(next -> new Way(next, Set.copyOf(Sets.union(way.taken(), Set.of(call)))))
            .filter(found::add)
            .ifPresent(unexplored::add);
      }
    }
    return found;
  }
}
