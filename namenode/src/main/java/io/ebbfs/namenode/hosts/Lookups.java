package io.ebbfs.namenode.hosts;

import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Looks many names up at once, under one deadline. */
final class Lookups {
  private static final Duration DEADLINE = Duration.ofSeconds(3);
  private static final int THREADS = 32;

  private Lookups() {}

  /** The addresses of those names that got any in time. They are asked for in the order given. */
  static Map<String, List<String>> run(Collection<String> names, Resolver resolver) {
    Queue<String> waiting = new ConcurrentLinkedQueue<>(names);
    Map<String, List<String>> answers = new ConcurrentHashMap<>();
    int threads = Math.min(THREADS, names.size());
    CountDownLatch working = new CountDownLatch(threads);
    for (int i = 0; i < threads; i++) {
      Runnable work =
          () -> {
            try {
              for (String name = waiting.poll(); name != null; name = waiting.poll()) {
                List<String> addresses = lookUp(name, resolver);
                if (!addresses.isEmpty()) {
                  answers.put(name, addresses);
                }
              }
            } finally {
              working.countDown();
            }
          };
      // The system's resolver cannot be interrupted, so a late lookup is left to end by itself.
      Thread thread = new Thread(work, "hosts-lookup-" + i);
      thread.setDaemon(true);
      thread.start();
    }
    try {
      working.await(DEADLINE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    waiting.clear();
    return Map.copyOf(answers);
  }

  private static List<String> lookUp(String name, Resolver resolver) {
    try {
      return resolver.addressesOf(name).stream()
          .map(HostEntry::canonical)
          .distinct()
          .sorted()
          .toList();
    } catch (UnknownHostException e) {
      return List.of();
    }
  }
}
