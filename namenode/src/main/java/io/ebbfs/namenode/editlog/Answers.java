package io.ebbfs.namenode.editlog;

import com.google.common.base.Throwables;
import io.ebbfs.common.EbbException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Waiting for the writer or the monitor, on a thread that may block. */
public final class Answers {
  private Answers() {}

  public static <T> T await(CompletableFuture<T> answer) throws EbbException {
    try {
      return answer.join();
    } catch (CompletionException e) {
      if (e.getCause() != null) {
        Throwables.throwIfInstanceOf(e.getCause(), EbbException.class);
      }
      throw e;
    }
  }
}
