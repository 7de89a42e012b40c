package io.tieredstore.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.function.SingletonSupplier;

/** A self-signed certificate for 127.0.0.1, which servers and clients both show and trust. */
record Certificate(Path file, Path key) {

    static final String BUNDLE = "redis";

    private static final String PASSWORD = "changeit";
    private static final Supplier<Certificate> SHARED = SingletonSupplier.of(() -> create());

    static Certificate shared() {
        return SHARED.get();
    }

    private static Certificate create() {
        try {
            Path directory = Files.createTempDirectory("tiered-tls");
            directory.toFile().deleteOnExit();
            Path store = directory.resolve("store.p12");
            var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
            command.addAll(List.of("-genkeypair", "-alias", BUNDLE, "-keyalg", "EC", "-dname", "CN=127.0.0.1"));
            command.addAll(List.of("-ext", "san=ip:127.0.0.1", "-keystore", store.toString(), "-storepass", PASSWORD));
            assertThat(new ProcessBuilder(command).start().onExit().join().exitValue())
                    .isZero();
            KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
            Files.delete(store);
            return new Certificate(
                    write(
                            directory.resolve("cert.pem"),
                            "CERTIFICATE",
                            keys.getCertificate(BUNDLE).getEncoded()),
                    write(
                            directory.resolve("key.pem"),
                            "PRIVATE KEY",
                            keys.getKey(BUNDLE, PASSWORD.toCharArray()).getEncoded()));
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Path write(Path file, String kind, byte[] content) throws IOException {
        file.toFile().deleteOnExit();
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return Files.writeString(file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(kind, text, kind));
    }

    /** Redis's settings for a port with TLS, on which clients need a certificate too. */
    List<String> serverArguments(int port) {
        return Stream.of(
                        "--tls-port",
                        port,
                        "--tls-cert-file",
                        file,
                        "--tls-key-file",
                        key,
                        "--tls-ca-cert-file",
                        file,
                        "--tls-replication",
                        "yes")
                .map(Object::toString)
                .toList();
    }

    Map<String, String> bundleProperties() {
        String bundle = "spring.ssl.bundle.pem." + BUNDLE;
        return Map.of(
                bundle + ".keystore.certificate", file.toUri().toString(),
                bundle + ".keystore.private-key", key.toUri().toString(),
                bundle + ".truststore.certificate", file.toUri().toString());
    }
}
