package io.ebbfs.cli.credentials;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.io.MoreFiles;
import com.google.common.net.InetAddresses;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Bundle;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.TokenFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "issue",
    description =
        "Writes a host's bundle: a directory whose contents are copied over that host's "
            + "conf directory. Run it where the cluster was formatted.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb cert issue dn7.example.com --also 10.0.0.7",
      "  ebb cert issue nn2.example.com --role namenode,journalnode --out /tmp/nn2",
      "  ebb cert issue dn8.example.com --no-certificate"
    })
final class CertIssueCommand implements Action {
  private static final Pattern HOST_NAME = Pattern.compile("\\w[\\w.-]*");

  @Parameters(paramLabel = "HOST", description = "The name or IP address that others call it by.")
  private String host = "";

  @Option(
      names = "--role",
      split = ",",
      paramLabel = "ROLE",
      description =
          "What it runs: datanode (the default), namenode (with its ZKFC), journalnode, zookeeper,"
              + " mirror-worker.")
  private List<String> roles = new ArrayList<>();

  @Option(
      names = "--also",
      split = ",",
      paramLabel = "NAME_OR_IP",
      description = "Another name or address for its certificate.")
  private List<String> also = new ArrayList<>();

  @Option(names = "--out", paramLabel = "DIR", description = "Where to write (default: ./HOST).")
  private @Nullable String out;

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "How long its certificate and token work (default: 1825d).")
  private @Nullable String ttl;

  @Option(
      names = "--no-certificate",
      description =
          "For a host with a certificate of your own. Implied if ebb.tls.certificate is set.")
  private boolean noCertificate;

  @Option(names = "--force", description = "Replaces the bundle that is in the directory.")
  private boolean force;

  @Override
  public ExitCode run(Context context) throws IOException {
    Set<Bundle.Part> parts =
        roles.stream().map(CertIssueCommand::part).collect(toUnmodifiableSet());
    Config config = context.config();
    Secrets secrets = Secrets.of(config);
    Bundle bundle =
        new Bundle(
            Stream.concat(Stream.of(host), also.stream())
                .map(CertIssueCommand::checkedHost)
                .distinct()
                .toList(),
            parts.isEmpty() ? Set.of(Bundle.Part.DATANODE) : parts,
            ttl == null ? Secrets.HOST_LIFETIME : Tokens.lifetime(ttl),
            !noCertificate && !config.isSet(Settings.TLS_CERTIFICATE));
    if (bundle.certified() && Files.notExists(secrets.authorityKey())) {
      throw new EbbException(
          NOT_FOUND,
          "There is no %s; run this where the cluster was formatted, or add --no-certificate if"
              + " you bring your own.",
          secrets.authorityKey());
    }
    Path dir = context.localPath(out == null ? bundle.names().get(0) : out).normalize();
    if (!force && Files.exists(dir) && !MoreFiles.listFiles(dir).isEmpty()) {
      throw new EbbException(
          ALREADY_EXISTS, "%s is not empty; name another with --out, or add --force.", dir);
    }
    print(context, bundle, dir, bundle.write(secrets, dir));
    if (bundle.parts().contains(Bundle.Part.DATANODE) && secrets.readKeys().ids().size() > 1) {
      Tokens.warnIfOneOfPairRefuses(context, TokenFile.read(Bundle.in(dir).datanodeToken()));
    }
    return ExitCode.DONE;
  }

  /** A role is the name of a daemon's command. Its token spells the mirror worker's with '_'. */
  private static Bundle.Part part(String role) {
    return switch (Ascii.toLowerCase(role.strip())) {
      case "datanode" -> Bundle.Part.DATANODE;
      case "namenode" -> Bundle.Part.NAMENODE;
      case "journalnode" -> Bundle.Part.JOURNALNODE;
      case "zookeeper" -> Bundle.Part.ZOOKEEPER;
      case "mirror-worker", "mirror_worker", "mirror" -> Bundle.Part.MIRROR;
      default ->
          throw new UsageException(
              "--role must be datanode, namenode (with its ZKFC), journalnode, zookeeper or"
                  + " mirror-worker, not '%s'",
              role);
    };
  }

  private static String checkedHost(String given) {
    String name = CharMatcher.anyOf("[]").trimFrom(given.strip());
    if (!InetAddresses.isInetAddress(name) && !HOST_NAME.matcher(name).matches()) {
      throw new UsageException(
          "'%s' is no host name or IP address; give one without a port", given);
    }
    return name;
  }

  private static void print(Context context, Bundle bundle, Path dir, List<Path> files)
      throws IOException {
    Console console = context.console();
    List<String> names = files.stream().map(file -> dir.relativize(file).toString()).toList();
    boolean hasToken =
        bundle.parts().contains(Bundle.Part.DATANODE)
            || bundle.parts().contains(Bundle.Part.MIRROR);
    if (context.json()) {
      console.printJson(
          json -> {
            json.writeStringField("directory", dir.toString());
            Json.writeStrings(json, "names", bundle.names());
            Json.writeStrings(json, "files", names);
            json.writeStringField("tokenUser", hasToken ? bundle.user() : null);
          });
      return;
    }
    console.printf("Wrote %s in %s.", String.join(", ", names), dir);
    console.printf(
        "Copy them over the conf directory of %s, keeping their modes, and then delete them here.",
        bundle.names().get(0));
    if (hasToken) {
      console.printf("'ebb token revoke --user %s' shuts its daemons out.", bundle.user());
    }
  }
}
