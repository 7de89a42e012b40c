package io.tieredstore.ops.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tieredstore.ops.job.Targets;
import io.tieredstore.sql.Session;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.Hashes;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * One backup's files: {@code manifest.json} with its SHA-256 beside it, and one for each table. That is gzip of its records,
 * each behind its length in four bytes.
 */
final class BackupFolder {

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,99}");
    private static final String MANIFEST = "manifest.json";
    private static final String MANIFEST_SUM = "manifest.sha256";
    private static final int BUFFER = 1 << 16;

    private final String name;
    private final Path path;

    BackupFolder(@Nullable Path root, String name) {
        if (root == null) {
            throw Targets.refusal("No folder is set for backups.", "Set tiered.backup-folder.");
        }
        if (name == null || !NAME.matcher(name).matches()) {
            throw Targets.refusal(
                    "A backup cannot be named " + Targets.shown(name) + ".",
                    "Use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit.");
        }
        this.name = name;
        this.path = root.resolve(name);
    }

    private BackupFolder(String name, Path path) {
        this.name = name;
        this.path = path;
    }

    /** Where one run writes, so that a runner which was only paused cannot touch another's files. */
    BackupFolder draft(long number) {
        return new BackupFolder(name, path.resolveSibling(draftPrefix() + number));
    }

    private String draftPrefix() {
        return "." + name + "~";
    }

    void deleteDraftsBefore(long number) {
        io(() -> {
            try (Stream<Path> siblings = Files.list(Files.createDirectories(requireNonNull(path.getParent())))) {
                for (Path sibling : siblings.toList()) {
                    String found = sibling.getFileName().toString();
                    if (found.matches(Pattern.quote(draftPrefix()) + "\\d{1,18}")
                            && Long.parseLong(found.substring(draftPrefix().length())) < number) {
                        FileSystemUtils.deleteRecursively(sibling);
                    }
                }
            }
            return true;
        });
    }

    void adopt(BackupFolder draft) {
        io(() -> Files.move(draft.path, path));
    }

    Path path() {
        return path;
    }

    boolean isComplete() {
        return Files.exists(path.resolve(MANIFEST));
    }

    Manifest.Content write(String file, Stream<byte[]> records) {
        return io(() -> {
            long rows = 0;
            Path target = Files.createDirectories(path).resolve(file);
            try (var out = new DataOutputStream(
                    new BufferedOutputStream(new GZIPOutputStream(Files.newOutputStream(target), BUFFER), BUFFER))) {
                for (Iterator<byte[]> all = records.iterator(); all.hasNext(); rows++) {
                    byte[] record = all.next();
                    out.writeInt(record.length);
                    out.write(record);
                }
            }
            return new Manifest.Content(file, rows, sha256(forced(target)));
        });
    }

    /** Hands over the records in lists of bounded size. */
    void read(Manifest.Content content, Consumer<List<ByteReader>> action) {
        io(() -> {
            try (var in = new DataInputStream(new BufferedInputStream(
                    new GZIPInputStream(Files.newInputStream(path.resolve(content.file())), BUFFER), BUFFER))) {
                for (long left = content.rows(); left > 0; ) {
                    var records = new ArrayList<ByteReader>();
                    for (long bytes = 0; left > 0 && records.size() < 1000 && bytes < Session.PACKET_BYTES; left--) {
                        byte[] record = in.readNBytes(in.readInt());
                        records.add(new ByteReader(record, 0));
                        bytes += record.length;
                    }
                    action.accept(records);
                }
            }
            return true;
        });
    }

    void complete(Manifest manifest) {
        io(() -> {
            Path file = Files.createDirectories(path).resolve(MANIFEST);
            Files.writeString(
                    file, JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(manifest));
            return forced(Files.writeString(path.resolve(MANIFEST_SUM), sha256(forced(file)) + "\n"));
        });
    }

    Manifest manifest() {
        if (!isComplete()) {
            throw Targets.refusal(
                    "There is no finished backup named '" + name + "'.",
                    "Use the name of a folder in " + path.getParent() + ".");
        }
        Path sum = path.resolve(MANIFEST_SUM);
        check(
                MANIFEST,
                Files.exists(sum)
                        ? io(() -> new String(Files.readAllBytes(sum), UTF_8)).strip()
                        : "");
        String json = io(() -> Files.readString(path.resolve(MANIFEST)));
        if (JsonMapper.shared().readTree(json).path("format").asInt() > Manifest.FORMAT) {
            throw Targets.refusal("The backup '" + name + "' is from a later release.", "Upgrade Tiered Store.");
        }
        return JsonMapper.shared().readValue(json, Manifest.class);
    }

    void check(Manifest.Content content) {
        check(content.file(), content.sha256());
    }

    private void check(String file, String sha256) {
        if (!NAME.matcher(file).matches()
                || !Files.exists(path.resolve(file))
                || !io(() -> sha256(path.resolve(file))).equals(sha256)) {
            throw Targets.refusal(
                    "The backup '" + name + "' is damaged: " + Targets.shown(file)
                            + " is missing or has another checksum.",
                    "Copy it again byte for byte, or use another backup.");
        }
    }

    private static Path forced(Path file) throws IOException {
        try (var channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
        return file;
    }

    private static String sha256(Path file) throws IOException {
        MessageDigest digest = Hashes.sha256();
        try (var in = new DigestInputStream(Files.newInputStream(file), digest)) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private interface FileWork<R> {
        R run() throws IOException;
    }

    private <R> R io(FileWork<R> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The files in " + path + " cannot be used: " + e + ". Check the space and the rights.", e);
        }
    }
}
