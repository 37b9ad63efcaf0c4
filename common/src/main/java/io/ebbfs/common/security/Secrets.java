package io.ebbfs.common.security;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Causes;
import io.ebbfs.proto.Access.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;

/**
 * Where a host keeps its credentials. Each host has only those that its daemons need.
 *
 * @param token what commands and clients show by default
 * @param authorities the certificates that peers' certificates must come from; no secret
 */
public record Secrets(Path dir, Path token, Path authorities) {
  /** Of a host's certificate and token. */
  public static final Duration HOST_LIFETIME = Duration.ofDays(5 * 365);

  private static final Duration ADMIN_LIFETIME = Duration.ofDays(365);
  private static final int SECRET_BYTES = 32;

  public static Secrets of(Config config) {
    return new Secrets(
        config.get(Settings.SECRETS_DIR),
        config.dir().resolve("token"),
        config.get(Settings.TLS_AUTHORITIES));
  }

  /** On namenodes: what tokens are signed with. */
  public Path keys() {
    return dir.resolve("cluster.keys");
  }

  /** On namenodes and journal nodes: what ZooKeeper and the journal nodes know them by. */
  public Path haSecret() {
    return dir.resolve("ha.secret");
  }

  public Path datanodeToken() {
    return dir.resolve("datanode.token");
  }

  /** For a mirror worker on a host that has no keys. */
  public Path mirrorWorkerToken() {
    return dir.resolve("mirror-worker.token");
  }

  /** Wherever certificates are issued: the authority's key, and its certificate. */
  public Path authorityKey() {
    return dir.resolve("ca.key");
  }

  public Path hostCertificate() {
    return dir.resolve("host.pem");
  }

  public Path hostKey() {
    return dir.resolve("host.key");
  }

  /**
   * Makes a new cluster's keys and first tokens, unless this host has keys. The admin is the user
   * who runs this.
   */
  public void createIfMissing() throws EbbException {
    if (Files.exists(keys())) {
      return;
    }
    checkNoTokens();
    makeDirectory();
    if (Files.notExists(haSecret())) {
      byte[] secret = new byte[SECRET_BYTES];
      new SecureRandom().nextBytes(secret);
      PrivateFiles.write(haSecret(), HexFormat.of().formatHex(secret) + "\n");
    }
    SigningKeys keys = SigningKeys.generate();
    PrivateFiles.write(keys(), keys.text());
    writeToken(keys, datanodeToken(), "datanode", Role.DATANODE, HOST_LIFETIME);
    writeAdminToken(keys);
  }

  /** A token on a host without keys is some cluster's, and may be its only copy. */
  void checkNoTokens() throws EbbException {
    for (Path file : List.of(token, datanodeToken())) {
      if (Files.exists(file)) {
        throw new EbbException(
            ALREADY_EXISTS,
            "Will not make new keys, as %s is of a cluster whose keys are not here; copy that"
                + " cluster's %s here, or move the file away to begin a new cluster.",
            file,
            keys());
      }
    }
  }

  public void writeAdminToken(SigningKeys keys) throws EbbException {
    writeToken(keys, token, adminName(), Role.ADMIN, ADMIN_LIFETIME);
  }

  public SigningKeys readKeys() throws EbbException {
    requireKeys();
    return SigningKeys.read(keys());
  }

  public void requireKeys() throws EbbException {
    if (Files.notExists(keys())) {
      throw new EbbException(
          NOT_FOUND,
          "This host lacks the cluster's keys (%s); copy in the bundle that 'ebb cert issue HOST"
              + " --role namenode' makes on a namenode's host, or run 'ebb keys init' on the"
              + " first namenode's if no host has any.",
          keys());
    }
  }

  /** The name of the user who runs this, if it is one that a token can hold. */
  public static String adminName() {
    String name = System.getProperty("user.name");
    try {
      Principal.checkName(name);
      return name;
    } catch (EbbException e) {
      // Such as "?", in a container whose user has no name.
      return "admin";
    }
  }

  public void makeDirectory() throws EbbException {
    try {
      PrivateFiles.directory(dir);
    } catch (IOException e) {
      throw new EbbException(
              IO_ERROR,
              "Cannot keep secrets in %s (%s); make it writable, or change %s.",
              dir,
              Causes.of(e),
              Settings.SECRETS_DIR.key())
          .causedBy(e);
    }
  }

  static void writeToken(SigningKeys keys, Path file, String user, Role role, Duration lifetime)
      throws EbbException {
    PrivateFiles.write(file, keys.sign(Principal.of(user, List.of(), role, lifetime)) + "\n");
  }

  /**
   * Says how to get a file that is missing.
   *
   * @param role whose bundle has it
   */
  public static Path require(Path file, String role) throws EbbException {
    if (Files.notExists(file)) {
      throw new EbbException(
          NOT_FOUND,
          "There is no %s; run 'ebb namenode -format' for a new cluster, or else 'ebb cert issue"
              + " HOST --role %s' where that was run, and copy the bundle into this conf"
              + " directory.",
          file,
          role);
    }
    return file;
  }
}
