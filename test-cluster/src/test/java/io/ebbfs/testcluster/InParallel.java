package io.ebbfs.testcluster;

import io.ebbfs.client.Receiver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/** Does something to each item on a thread of its own, and waits for them all. */
final class InParallel {
  private InParallel() {}

  static <T> void each(Collection<T> items, Receiver<T> action) {
    items.stream()
        .map(
            item ->
                CompletableFuture.runAsync(
                    () -> {
                      try {
                        action.accept(item);
                      } catch (IOException e) {
                        throw new UncheckedIOException(e);
                      }
                    },
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
