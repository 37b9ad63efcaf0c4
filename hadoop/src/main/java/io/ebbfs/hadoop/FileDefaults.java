package io.ebbfs.hadoop;

import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** What a new file gets unless its creator says otherwise. */
record FileDefaults(short replication, long blockSize) {
  /** Ebb's settings, under those that the user has given Hadoop by the same keys. */
  static FileDefaults of(Config ebb, Configuration hadoop) throws EbbException {
    String replication = Settings.REPLICATION.key();
    String blockSize = Settings.BLOCK_SIZE.key();
    Map<String, String> chosen = new HashMap<>();
    if (isChosen(hadoop, replication)) {
      chosen.put(replication, hadoop.get(replication));
    }
    if (isChosen(hadoop, blockSize)) {
      chosen.put(blockSize, Long.toString(wholeChunks(hadoop.getLongBytes(blockSize, 0))));
    }
    Config both = ebb.with(chosen);
    return new FileDefaults(
        both.get(Settings.REPLICATION).shortValue(), both.get(Settings.BLOCK_SIZE));
  }

  private static boolean isChosen(Configuration hadoop, String key) {
    String[] sources = hadoop.getPropertySources(key);
    return sources != null && !List.of(sources).contains("hdfs-default.xml");
  }

  /** Rounds a block size up, as HDFS takes any multiple of 512 bytes. */
  static long wholeChunks(long blockSize) {
    return blockSize + Math.floorMod(-blockSize, Checksums.CHUNK_BYTES);
  }
}
