package io.ebbfs.testcluster.chaos;

import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.testcluster.Polling;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Writes, hsyncs, appends, renames and deletes the files of one directory, and keeps one open as a
 * log.
 */
final class Writing implements Actor {
  private static final int MOST_FILES = 50;
  private static final long LONGEST_FILE = 4 << 20;
  private static final AtomicLong NUMBERS = new AtomicLong();

  private record Open(EbbPath path, EbbOutputStream stream) {}

  private final EbbClient client;
  private final EbbPath directory;
  private final Promises promises;
  private final Findings findings;
  private final Random random;
  private final List<EbbPath> closed = new ArrayList<>();
  private @Nullable Open log;
  private int renames;

  Writing(
      EbbClient client, EbbPath directory, Promises promises, Findings findings, Random random) {
    this.client = client;
    this.directory = directory;
    this.promises = promises;
    this.findings = findings;
    this.random = random;
  }

  @Override
  public void step() throws IOException, InterruptedException {
    int choice = random.nextInt(10);
    if (choice < 2) {
      addToLog();
    } else if (closed.isEmpty() || (choice < 6 && closed.size() < MOST_FILES)) {
      write(create(), /* close= */ true);
    } else {
      EbbPath file = closed.remove(random.nextInt(closed.size()));
      if (choice == 6 || choice == 7) {
        append(file);
      } else if (choice == 8) {
        rename(file);
      } else {
        delete(file);
      }
    }
  }

  private Open create() throws EbbException {
    EbbPath path = directory.resolve(new Content(NUMBERS.incrementAndGet()).name(0));
    Open file = new Open(path, client.create(path));
    promises.acknowledged(path, 0);
    return file;
  }

  private void addToLog() throws IOException, InterruptedException {
    Open file = log != null ? log : create();
    boolean close = random.nextInt(30) == 0;
    log = write(file, close) && !close ? file : null;
  }

  private void append(EbbPath file) throws IOException, InterruptedException {
    if (client.status(file).getLength() > LONGEST_FILE) {
      delete(file);
    } else {
      write(new Open(file, client.append(file)), /* close= */ true);
      findings.count("appends");
    }
  }

  /**
   * Returns false if it failed, which may happen during a fault. What was acknowledged must stay.
   */
  private boolean write(Open file, boolean close) throws IOException, InterruptedException {
    EbbOutputStream out = file.stream();
    try {
      for (int pieces = 1 + random.nextInt(2); pieces > 0; pieces--) {
        out.write(
            Content.of(file.path())
                .bytes(
                    out.position(),
                    random.nextInt(25) == 0 ? random.nextInt(3 << 20) : random.nextInt(40_000)));
        if (pieces > 1 || !close) {
          out.hsync();
          promises.acknowledged(file.path(), out.position());
          findings.count("hsyncs");
        }
      }
      if (close) {
        out.close();
        promises.acknowledged(file.path(), out.position());
        closed.add(file.path());
        findings.count("closes");
      }
      return true;
    } catch (EbbException e) {
      findings.did("writes that failed", e.getMessage());
      Polling.until(
          "the recovery of " + file.path(), () -> !client.recoverLease(file.path()).getOpen());
      closed.add(file.path());
      return false;
    }
  }

  private void rename(EbbPath file) throws EbbException {
    EbbPath renamed = directory.resolve(Content.of(file).name(++renames));
    long length = promises.release(file);
    client.rename(file, renamed, false);
    promises.acknowledged(renamed, length);
    closed.add(renamed);
    findings.count("renames");
  }

  private void delete(EbbPath file) throws EbbException {
    promises.release(file);
    client.delete(file, false);
    findings.count("deletes");
  }

  @Override
  public void finish() throws IOException, InterruptedException {
    if (log != null) {
      write(log, /* close= */ true);
    }
  }
}
