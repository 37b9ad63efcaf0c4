package io.ebbfs.client;

import java.io.IOException;

/** Takes the items of a long answer as they arrive. If it throws, the call is given up. */
@FunctionalInterface
public interface Receiver<T> {
  void accept(T item) throws IOException;
}
