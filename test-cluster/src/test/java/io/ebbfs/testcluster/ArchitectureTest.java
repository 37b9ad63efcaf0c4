package io.ebbfs.testcluster;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses EBB =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/io/ebbfs/proto/"))
          .importPackages("io.ebbfs");

  private static final String[] CORE = {
    "io.ebbfs.namenode.replication..",
    "io.ebbfs.namenode.placement..",
    "io.ebbfs.namenode.blocks..",
    "io.ebbfs.namenode.nodes.."
  };

  private static final Set<String> CLOCKS_AND_CHANCE =
      Set.of(
          "java.lang.System.nanoTime()",
          "java.lang.System.currentTimeMillis()",
          "java.time.Instant.now()",
          "java.lang.Math.random()",
          "java.util.Random.<init>()",
          "java.util.SplittableRandom.<init>()",
          "java.util.UUID.randomUUID()");

  @Test
  void modulesUseOnlyWhatLiesBelowThem() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("common")
        .definedBy("io.ebbfs.common..")
        .layer("client")
        .definedBy("io.ebbfs.client..")
        .layer("namenode")
        .definedBy("io.ebbfs.namenode..")
        .layer("datanode")
        .definedBy("io.ebbfs.datanode..")
        .layer("ha")
        .definedBy("io.ebbfs.ha..")
        .layer("mirror")
        .definedBy("io.ebbfs.mirror..")
        .layer("cli")
        .definedBy("io.ebbfs.cli..")
        .whereLayer("common")
        .mayNotAccessAnyLayer()
        .whereLayer("client")
        .mayOnlyAccessLayers("common")
        .whereLayer("namenode")
        .mayOnlyAccessLayers("common")
        .whereLayer("mirror")
        .mayOnlyAccessLayers("common", "client")
        .whereLayer("ha")
        .mayOnlyAccessLayers("common")
        .whereLayer("datanode")
        .mayOnlyAccessLayers("common")
        .check(EBB);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.ebbfs.(**)").should().beFreeOfCycles().check(EBB);
  }

  @Test
  void theMonitorsCoreHasNoThreadOrIo() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.grpc..",
            "io.netty..",
            "org.rocksdb..",
            "org.slf4j..",
            "java.net..",
            "java.nio.file..",
            "java.nio.channels..",
            "io.ebbfs.namenode.editlog..",
            "io.ebbfs.namenode.namespace..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, Executor.class, Executors.class, CompletableFuture.class)
        .check(EBB);
  }

  @Test
  void theMonitorsCoreHasNoClockOrChanceOfItsOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .callCodeUnitWhere(
            describe(
                "a clock or unseeded randomness",
                call -> CLOCKS_AND_CHANCE.contains(call.getTarget().getFullName())))
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Clock.class, InstantSource.class, ThreadLocalRandom.class)
        .check(EBB);
  }

  @Test
  void theNamespaceKnowsNothingOfTheMonitor() {
    noClasses()
        .that()
        .resideInAnyPackage("io.ebbfs.namenode.namespace..", "io.ebbfs.namenode.editlog..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(CORE)
        .check(EBB);
  }

  @Test
  void onlyTheEditLogTouchesTheNamenodesRocksDb() {
    noClasses()
        .that()
        .resideInAPackage("io.ebbfs.namenode..")
        .and()
        .resideOutsideOfPackage("io.ebbfs.namenode.editlog..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.rocksdb..")
        .check(EBB);
  }
}
