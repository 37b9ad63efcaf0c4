package io.ebbfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class JarIT {
  @Test
  void holdsTheClientUnderItsOwnNamesAndNothingElse() throws IOException {
    try (ZipFile jar = new ZipFile(System.getProperty("ebb.jar"))) {
      List<String> files =
          jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();

      assertThat(files)
          .contains("META-INF/native/libio_ebbfs_shaded_netty_tcnative_linux_x86_64.so")
          .allMatch(name -> name.matches("(io/ebbfs/(hadoop|shaded)|META-INF)/.*"))
          .noneMatch(
              name -> name.matches("META-INF/.*\\.class|.*/(slf4j|apache/hadoop|rocksdb)/.*"))
          .filteredOn(name -> name.startsWith("META-INF/services/"))
          .allMatch(name -> name.matches(".*/(io\\.ebbfs\\.shaded|org\\.apache\\.hadoop)\\..*"));
    }
  }
}
