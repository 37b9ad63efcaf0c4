package io.ebbfs.common.security;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.text.TextFile;
import io.ebbfs.proto.Access.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The credentials of one host, laid out as in its conf directory. It never holds the authority's
 * key or a person's token.
 *
 * @param names those that others call the host by; the first is also its datanode's user
 * @param certified false for a host that has a certificate of the operator's own
 */
public record Bundle(List<String> names, Set<Part> parts, Duration lifetime, boolean certified) {
  /** A daemon that the host runs. A namenode's part covers its ZKFC too. */
  public enum Part {
    DATANODE,
    NAMENODE,
    JOURNALNODE,
    ZOOKEEPER,
    MIRROR
  }

  private static final int MAX_USER_CHARS = 64;
  private static final long MAX_SECRET_BYTES = 1 << 20;

  /** Whom the datanode's token names, so that it can be revoked alone. */
  public String user() {
    return Ascii.truncate(Ascii.toLowerCase(names.get(0)).replace(':', '_'), MAX_USER_CHARS, "");
  }

  /** Where the files of the bundle in {@code dir} are. */
  public static Secrets in(Path dir) {
    return new Secrets(dir.resolve("secrets"), dir.resolve("token"), dir.resolve("ca.pem"));
  }

  /** Returns the files. Whatever an earlier bundle left in {@code dir} is gone. */
  public List<Path> write(Secrets from, Path dir) throws IOException {
    Secrets to = in(dir);
    if (Files.exists(dir.resolve(Config.FILE_NAME))
        || (Files.exists(to.dir()) && Files.isSameFile(to.dir(), from.dir()))) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s is a conf directory; write the bundle elsewhere, and copy it over.",
          dir);
    }
    // All that can be refused comes before the first write.
    Map<Path, String> secrets = secretsFor(from, to);
    String authorities = Pem.text(Pem.certificates(from.authorities()).toArray());
    if (certified) {
      CertificateAuthority.open(from).issue(names, lifetime, to);
    }
    to.makeDirectory();
    PrivateFiles.writePublic(to.authorities(), authorities);
    List<Path> files = new ArrayList<>(List.of(to.authorities()));
    for (Path file : List.of(to.hostCertificate(), to.hostKey())) {
      if (certified) {
        files.add(file);
      } else {
        Files.deleteIfExists(file);
      }
    }
    for (Path file :
        List.of(to.keys(), to.haSecret(), to.datanodeToken(), to.mirrorWorkerToken())) {
      String text = secrets.get(file);
      if (text == null) {
        Files.deleteIfExists(file);
      } else {
        PrivateFiles.write(file, text);
        files.add(file);
      }
    }
    return files;
  }

  private Map<Path, String> secretsFor(Secrets from, Secrets to) throws EbbException {
    SigningKeys keys = from.readKeys();
    Map<Path, String> texts = new HashMap<>();
    if (parts.contains(Part.DATANODE)) {
      Principal datanode = Principal.of(user(), List.of(), Role.DATANODE, lifetime);
      texts.put(to.datanodeToken(), keys.sign(datanode) + "\n");
    }
    if (parts.contains(Part.MIRROR)) {
      Principal worker = Principal.of(user(), List.of(), Role.MIRROR_WORKER, lifetime);
      texts.put(to.mirrorWorkerToken(), keys.sign(worker) + "\n");
    }
    if (parts.contains(Part.NAMENODE)) {
      texts.put(to.keys(), keys.text());
    }
    if (parts.stream().anyMatch(part -> part != Part.DATANODE && part != Part.MIRROR)) {
      texts.put(to.haSecret(), TextFile.read(from.haSecret(), MAX_SECRET_BYTES));
    }
    return texts;
  }
}
