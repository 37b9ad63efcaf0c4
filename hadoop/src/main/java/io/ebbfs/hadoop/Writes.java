package io.ebbfs.hadoop;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsCreateModes;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/** Opens files for writing as Hadoop's flags ask, and knows which are still open. */
final class Writes {
  private final Set<HadoopOutputStream> writing = ConcurrentHashMap.newKeySet();
  private final CountedClient client;
  private final Names names;
  private final Supplier<Configuration> conf;

  Writes(CountedClient client, Names names, Supplier<Configuration> conf) {
    this.client = client;
    this.names = names;
    this.conf = conf;
  }

  FsPermission masked(FsPermission permission) {
    return FsCreateModes.applyUMask(permission, FsPermission.getUMask(conf.get()));
  }

  CreateOptions options(FsPermission mode, short replication, long blockSize) {
    return CreateOptions.DEFAULT
        .withMode(mode.toShort())
        .withParentsMode(masked(FsPermission.getDirDefault()).toShort())
        .withReplication(replication)
        .withBlockSize(FileDefaults.wholeChunks(blockSize));
  }

  FSDataOutputStream write(
      Path path, EnumSet<CreateFlag> flags, CreateOptions options, @Nullable Progressable progress)
      throws IOException {
    CreateFlag.validate(flags);
    if (flags.contains(CreateFlag.APPEND)) {
      try {
        return append(path, progress);
      } catch (FileNotFoundException e) {
        if (!flags.contains(CreateFlag.CREATE)) {
          throw e;
        }
      }
    } else if (!flags.contains(CreateFlag.CREATE)) {
      // OVERWRITE alone is for a file that exists.
      Errors.finding(() -> client.forRead().status(names.inEbb(path)));
    }
    try {
      boolean overwrite = flags.contains(CreateFlag.OVERWRITE);
      return writing(
          client.forChange().create(names.inEbb(path), options.withOverwrite(overwrite)), progress);
    } catch (EbbException e) {
      throw Errors.ofNaming(e);
    }
  }

  FSDataOutputStream append(Path path, @Nullable Progressable progress) throws IOException {
    return writing(Errors.finding(() -> client.forChange().append(names.inEbb(path))), progress);
  }

  private FSDataOutputStream writing(EbbOutputStream out, @Nullable Progressable progress) {
    HadoopOutputStream stream = new HadoopOutputStream(out, progress, writing::remove);
    writing.add(stream);
    return new FSDataOutputStream(stream, client.statistics(), out.position());
  }

  /** Completes each file that it can, and returns the failures of the others. */
  List<IOException> closeAll() {
    List<IOException> failures = new ArrayList<>();
    for (HadoopOutputStream out : writing) {
      try {
        out.close();
      } catch (IOException e) {
        failures.add(e);
      }
    }
    return failures;
  }
}
