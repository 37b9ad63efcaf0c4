package io.ebbfs.cli.dfs;

import com.google.common.base.Stopwatch;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.common.text.Units;
import java.util.Locale;

/** Counts what a copy has found and done, and shows it on a terminal. Thread-safe. */
final class CopyProgress implements AutoCloseable {
  private final Console console;
  private final ProgressBar bar;
  private final Stopwatch running = Stopwatch.createStarted();
  private long filesFound;
  private long bytesFound;
  private long bytesMoved;
  private long filesCopied;
  private long bytesCopied;
  private long directories;

  CopyProgress(Console console) {
    this.console = console;
    this.bar = console.progressBar("Copying");
  }

  synchronized void found(long length) {
    filesFound++;
    bytesFound += length;
  }

  synchronized void directoryMade() {
    directories++;
  }

  synchronized void moved(long bytes) {
    bytesMoved += bytes;
    show();
  }

  synchronized void fileCopied(long length) {
    filesCopied++;
    bytesCopied += length;
    show();
  }

  synchronized TreeCopy.Totals totals() {
    return new TreeCopy.Totals(filesCopied, directories, bytesCopied);
  }

  private void show() {
    if (console.isTerminal()) {
      long perSecond = bytesMoved * 1000 / Math.max(1, running.elapsed().toMillis());
      bar.update(
          bytesMoved,
          bytesFound,
          String.format(
              Locale.ROOT,
              "%,d of %s, %s, %s/s",
              filesCopied,
              Units.count(filesFound, "file"),
              Units.size(bytesMoved),
              Units.size(perSecond)));
    }
  }

  @Override
  public void close() {
    bar.close();
  }
}
