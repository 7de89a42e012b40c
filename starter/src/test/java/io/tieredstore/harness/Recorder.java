package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * One thread's part of a history, in the order of the calls' starts. The file is mapped, so it survives {@code kill -9}.
 *
 * <p>A record is three longs: a header, the start and the value. The header has the duration in microseconds, rounded
 * up, and is stored last, so a record is either whole or absent.
 */
@SuppressWarnings("EnumOrdinal") // A history is read only by the code that wrote it.
final class Recorder {
    private static final int RECORD_BYTES = 3 * Long.BYTES;
    private static final int CHUNK_BYTES = RECORD_BYTES << 16;
    private static final int UNFINISHED = -1;
    private static final int MAX_KEY = (1 << 21) - 1;
    private static final Kind[] KINDS = Kind.values();
    private static final Subject[] SUBJECTS = Subject.values();
    private static final Outcome[] OUTCOMES = Outcome.values();

    private final Path file;
    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private long mapped;

    Recorder(Path history, int worker) {
        this.file = history.resolve(worker + "_" + UUID.randomUUID());
    }

    /** Records a call before it is made, as of unknown outcome. */
    Call begin(Kind kind, Subject subject, int key, long value) {
        return append(kind, subject, key, value, System.nanoTime(), false);
    }

    /** Records a further result of a call. */
    void extra(Kind kind, Subject subject, int key, long value, long start) {
        append(kind, subject, key, value, start, true).end(Outcome.DONE);
    }

    Call append(Kind kind, Subject subject, int key, long value, long start, boolean extra) {
        Objects.checkIndex(key, MAX_KEY + 1);
        if (!chunk.hasRemaining()) {
            try (var channel = FileChannel.open(
                    file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                chunk = channel.map(FileChannel.MapMode.READ_WRITE, mapped, CHUNK_BYTES);
                mapped += CHUNK_BYTES;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        int what = (kind.ordinal() + 1) << 28 | subject.ordinal() << 24 | (extra ? 1 << 21 : 0) | key;
        var call = new Call(chunk, chunk.position(), what, start);
        chunk.putLong(0).putLong(start).putLong(value);
        call.publish(Outcome.UNKNOWN, UNFINISHED);
        return call;
    }

    /** A record whose outcome is still open. */
    record Call(ByteBuffer chunk, int at, int what, long start) {
        void end(Outcome outcome) {
            publish(outcome, (int) ((System.nanoTime() - start) / 1000 + 1));
        }

        void done(long value) {
            chunk.putLong(at + 2 * Long.BYTES, value);
            end(Outcome.DONE);
        }

        private void publish(Outcome outcome, int micros) {
            VarHandle.releaseFence();
            chunk.putLong(at, (long) (what | outcome.ordinal() << 22) << 32 | Integer.toUnsignedLong(micros));
        }
    }

    /** The file's operations so far. */
    static Iterator<Operation> read(Path file) {
        int worker = Integer.parseInt(file.getFileName().toString().replaceFirst("_.*", ""));
        try (var channel = FileChannel.open(file)) {
            ByteBuffer records = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            return Stream.generate(() -> next(worker, records))
                    .takeWhile(Objects::nonNull)
                    .iterator();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Operation next(int worker, ByteBuffer records) {
        long header = records.hasRemaining() ? records.getLong() : 0;
        if (header == 0) {
            return null;
        }
        VarHandle.acquireFence();
        int what = (int) (header >>> 32);
        int micros = (int) header;
        long start = records.getLong();
        return new Operation(
                worker,
                KINDS[(what >>> 28) - 1],
                SUBJECTS[what >>> 24 & 15],
                what & MAX_KEY,
                records.getLong(),
                start,
                micros == UNFINISHED ? Operation.NEVER : start + 1000L * micros,
                OUTCOMES[what >>> 22 & 3],
                (what & 1 << 21) != 0);
    }
}
