package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniSite.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.GrantRequest;
import io.ebbfs.proto.MirrorServiceGrpc;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.OfferResponse;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a target makes of another site's token and offers. */
class OffersTest extends SitesTest {
  private static final String ID = "00000000000000010000000200000003";
  private static final VersionMetadata ANNS =
      VersionMetadata.newBuilder().setOwner("ann").setGroup("staff").setMode(0644).build();
  private static final Version EMPTY =
      Version.newBuilder().setPath("/f").setId(ID).setMetadata(ANNS).build();

  private MiniSite target;
  private EbbClient source;

  @BeforeEach
  void start() throws IOException {
    target = site("target");
    Network network = new Network("test", target.cluster.config());
    parts.register(network::close);
    ManagedChannel channel =
        network.channel(
            target.cluster.namenode().address(), Credential.ofUser(target.cluster.config()));
    parts.register(channel::shutdownNow);
    String token =
        MirrorServiceGrpc.newBlockingStub(channel)
            .grantMirror(
                GrantRequest.newBuilder()
                    .setBucket("/b")
                    .setSource(Site.newBuilder().setClusterId("far").setBucket("/x"))
                    .build())
            .getToken();
    source = EbbClient.connect(target.cluster.config(), () -> token);
    parts.register(source::close);
  }

  private OfferResponse offer(OfferRequest.Intent intent, Version version) throws EbbException {
    return source
        .shipping()
        .offer(OfferRequest.newBuilder().setIntent(intent).setVersion(version).build());
  }

  private EbbOutputStream begin(Version version) throws EbbException {
    return source.shipping().upload(version, offer(OfferRequest.Intent.STORE, version).getUpload());
  }

  @Test
  void theTokenReachesItsBucketAndNothingElse() throws Exception {
    target.put("/b/f", "text");
    assertThatThrownBy(() -> source.open(path("/b/f"))).hasMessageContaining("Permission denied");
    assertThatThrownBy(() -> source.create(path("/outside")))
        .hasMessageContaining("Permission denied");
    for (String way : List.of("/../outside", "", "/", "f", "//f")) {
      assertThatThrownBy(() -> begin(EMPTY.toBuilder().setPath(way).build()))
          .hasMessageContaining("path");
    }
    assertThatThrownBy(
            () ->
                target
                    .client()
                    .shipping()
                    .offer(OfferRequest.newBuilder().setVersion(EMPTY).build()))
        .hasMessageContaining("needs a token with the role mirror");
    assertThatThrownBy(() -> begin(EMPTY.toBuilder().setId("7" + ID.substring(1)).build()))
        .hasMessageContaining("century");

    long inode = target.client().status(path("/b/f")).getInode();
    EbbOutputStream claimed =
        source
            .shipping()
            .upload(
                EMPTY,
                CreateResponse.newBuilder().setInode(inode).setRenewEveryMillis(60_000).build());
    assertThatThrownBy(claimed::close)
        .hasMessageContaining("inode " + inode)
        .message()
        .doesNotContain("/b/f");

    target.run("token revoke --user mirror/far");
    assertThatThrownBy(() -> begin(EMPTY)).hasMessageContaining("revoked");
  }

  @Test
  void aWorkersTokenReadsOnlyWhatIsToBeShipped() throws Exception {
    String id = target.put("/b/f", "text");
    Config config = target.cluster.config();
    try (EbbClient worker =
        EbbClient.connect(
            config,
            Credential.selfSigned(Keyring.open(config), "root", Access.Role.MIRROR_WORKER))) {
      assertThatThrownBy(() -> worker.open(path("/b/f"), id))
          .hasMessageContaining("not to be shipped");
      assertThatThrownBy(() -> worker.open(path("/b/f")))
          .hasMessageContaining("not the id of a version");
    }
  }

  @Test
  void twoWorkersWithOneVersionStoreItOnce() throws Exception {
    Version version = EMPTY.toBuilder().setLength(1).build();
    List<EbbOutputStream> uploads = List.of(begin(version), begin(version));
    for (EbbOutputStream upload : uploads) {
      upload.write('x');
      upload.close();
    }
    assertThat(target.versions("/b")).hasSize(1);
    assertThat(offer(OfferRequest.Intent.STORE, version))
        .isEqualTo(OfferResponse.getDefaultInstance());
    assertThat(target.cluster.awaitSettled().getBlocks()).isOne();
  }

  @Test
  void bytesThatAreNotTheVersionsAreRefused() throws Exception {
    for (Version wrong :
        List.of(
            EMPTY.toBuilder().setLength(2).build(),
            EMPTY.toBuilder().setLength(1).setChecksum(7).build())) {
      EbbOutputStream upload = begin(wrong);
      upload.write('x');
      assertThatThrownBy(upload::close).hasMessageContaining("length and checksum");
    }
    assertThat(target.versions("/b")).isEmpty();
    assertThat(target.cluster.awaitSettled().getBlocks()).isZero();
  }

  @Test
  void metadataOrAPurgeMayOvertakeTheVersion() throws Exception {
    VersionMetadata held =
        ANNS.toBuilder()
            .setLegalHold(true)
            .putChanged(VersionMetadata.LEGAL_HOLD_FIELD_NUMBER, ID)
            .build();
    assertThat(
            offer(OfferRequest.Intent.UPDATE, EMPTY.toBuilder().setMetadata(held).build())
                .hasUpload())
        .isFalse();
    begin(EMPTY).close();
    assertThat(target.newest("/b/f").getVersion().getMetadata()).isEqualTo(held);

    Version other = EMPTY.toBuilder().setPath("/g").build();
    EbbOutputStream late = begin(other);
    offer(OfferRequest.Intent.PURGE, other);
    late.close();
    assertThat(offer(OfferRequest.Intent.RESYNC, other).hasUpload()).isFalse();
    assertThat(target.versions("/b/g")).isEmpty();
  }

  @Test
  void aLockBringsBackWhatHasExpiredMeanwhile() throws Exception {
    begin(EMPTY).close();
    target.run("version purge /b/f " + ID);
    assertThat(offer(OfferRequest.Intent.STORE, EMPTY).hasUpload()).isFalse();
    begin(EMPTY.toBuilder().setMetadata(ANNS.toBuilder().setLegalHold(true)).build()).close();
    assertThat(target.versions("/b")).hasSize(1);
  }
}
