package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Prints what is added at a path, through truncations, new files and the cluster's troubles. */
final class Follower {
  private final EbbClient client;
  private final Console console;
  private final EbbPlace place;

  /** The file at the last look; null while the path has none. */
  private @Nullable FileStatus seen;

  private long printed;
  private boolean waiting;

  Follower(FileShell shell, EbbPlace place, FileStatus file, long start) {
    this.client = shell.client();
    this.console = shell.console();
    this.place = place;
    this.seen = file;
    this.printed = start;
  }

  void catchUp() throws IOException {
    try {
      FileStatus named = client.find(place.path()).orElse(null);
      if (seen != null) {
        // The rest of a file that was rotated away comes before its successor.
        printRest(seen);
        if (named == null) {
          console.note(place + " is gone; waiting for a new file of that name.");
          seen = null;
        }
      }
      if (named != null && (seen == null || seen.getInode() != named.getInode())) {
        console.note(place + " is a new file; following it from its start.");
        seen = named;
        printed = 0;
        printRest(named);
      }
      waiting = false;
    } catch (EbbException e) {
      if (!e.isRetryable() && e.code() != MISSING_BLOCK) {
        throw e;
      }
      if (!waiting) {
        console.warn(e.getMessage() + " Still following.");
      }
      waiting = true;
    } finally {
      console.flush();
    }
  }

  private void printRest(FileStatus before) throws IOException {
    try (EbbInputStream in = client.reopen(before)) {
      stepBack(before, in.status());
      seen = in.status();
      if (printed < in.length()) {
        in.seek(printed);
        try {
          in.transferTo(console.bytes());
        } finally {
          printed = in.position();
        }
      }
    } catch (EbbException e) {
      // A file that was deleted has no rest.
      if (e.code() != NOT_FOUND) {
        throw e;
      }
    }
  }

  /** Goes back to where the file may differ from what was printed. */
  private void stepBack(FileStatus before, FileStatus now) {
    long truncations = now.getTruncations() - before.getTruncations();
    // A writer sends again what a seal left out, but the recovery of its lease may drop unflushed
    // bytes.
    long intact =
        now.getOpen() && now.getGeneration() == before.getGeneration() ? printed : now.getLength();
    if (truncations > 0) {
      // Only the last truncation's length is known.
      intact = truncations == 1 ? now.getTruncatedTo() : 0;
    }
    if (intact < printed) {
      console.note(place + " was cut short; going on from byte " + intact + ".");
      printed = intact;
    }
  }
}
