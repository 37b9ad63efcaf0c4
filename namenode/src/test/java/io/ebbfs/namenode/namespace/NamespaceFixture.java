package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new namespace. */
abstract class NamespaceFixture {
  ServedNamespace ns;

  @BeforeEach
  void open(@TempDir Path dir) throws EbbException {
    ns = new ServedNamespace(dir);
  }

  @AfterEach
  void close() {
    ns.close();
  }
}
