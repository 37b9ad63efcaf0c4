package io.ebbfs.hadoop;

import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.Syncable;
import org.apache.hadoop.fs.statistics.IOStatistics;
import org.apache.hadoop.fs.statistics.IOStatisticsSource;
import org.apache.hadoop.fs.statistics.StreamStatisticNames;
import org.apache.hadoop.fs.statistics.impl.IOStatisticsBinding;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/** A file that is being written. As in HDFS, {@link #flush} promises nothing. */
final class HadoopOutputStream extends OutputStream
    implements Syncable, StreamCapabilities, IOStatisticsSource {
  @SuppressWarnings("deprecation") // HBase still asks for HFLUSH.
  private static final Set<String> CAPABILITIES = Set.of(HFLUSH, HSYNC, IOSTATISTICS);

  private static final int PROGRESS_BYTES = 1 << 20;

  private final EbbOutputStream out;
  private final long start;
  private final @Nullable Progressable progress;
  private final Consumer<HadoopOutputStream> whenClosed;

  HadoopOutputStream(
      EbbOutputStream out,
      @Nullable Progressable progress,
      Consumer<HadoopOutputStream> whenClosed) {
    this.out = out;
    this.start = out.position();
    this.progress = progress;
    this.whenClosed = whenClosed;
  }

  @Override
  public void write(int value) throws IOException {
    try {
      out.write(value);
    } catch (EbbException e) {
      throw Errors.of(e);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (EbbException e) {
      throw Errors.of(e);
    }
    if (progress != null && out.position() % PROGRESS_BYTES < length) {
      progress.progress();
    }
  }

  @Override
  public void hflush() throws IOException {
    Errors.changing(out::hflush);
  }

  @Override
  public void hsync() throws IOException {
    Errors.changing(out::hsync);
  }

  @Override
  public boolean hasCapability(String capability) {
    return CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
  }

  @Override
  public IOStatistics getIOStatistics() {
    return IOStatisticsBinding.dynamicIOStatistics()
        .withLongFunctionCounter(
            StreamStatisticNames.STREAM_WRITE_BYTES, key -> out.position() - start)
        .build();
  }

  @Override
  public void close() throws IOException {
    try {
      Errors.changing(out::close);
    } finally {
      whenClosed.accept(this);
    }
  }
}
