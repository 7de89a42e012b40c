package io.tieredstore.sample.web;

import io.tieredstore.repository.StreamRepository;
import io.tieredstore.stream.IncompleteAppendException;
import io.tieredstore.stream.InvalidMessageException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Stores a request of JSON lines as it arrives, holding one batch at a time. */
@Component
public class JsonLines {

    public static final String NDJSON = "application/x-ndjson";
    public static final String JSONL = "application/jsonl";

    private static final int BATCH_SIZE = 1000;

    private final JsonMapper json;

    JsonLines(JsonMapper json) {
        this.json = json;
    }

    /**
     * Returns how many lines were stored.
     *
     * @param convert makes an entity of a line, or throws a {@link Problem}
     * @throws Problem with the first {@code line} that was not stored. All before it were, and {@code stored} counts them.
     */
    public <L, T> int store(HttpServletRequest request, Class<L> type, Function<L, T> convert, Consumer<List<T>> save)
            throws IOException {
        try (var lines = new RequestLines(request)) {
            int stored = 0;
            List<T> batch;
            do {
                batch = new ArrayList<>();
                int firstLine = lines.number() + 1;
                Problem problem = null;
                try {
                    String line;
                    while (batch.size() < BATCH_SIZE && (line = lines.next()) != null) {
                        batch.add(convert.apply(parse(line, type)));
                    }
                } catch (RuntimeException badLine) {
                    problem = Problems.of(badLine).atLine(lines.number());
                }
                try {
                    save.accept(batch);
                    stored += batch.size();
                } catch (RuntimeException failure) {
                    problem = Problems.of(failure).atLine(firstLine);
                }
                if (problem != null) {
                    throw problem.with("stored", stored);
                }
            } while (batch.size() == BATCH_SIZE);
            return stored;
        }
    }

    /**
     * Appends each line to a stream, which batches by itself, and returns how many there were.
     *
     * @throws Problem with {@code stored}: that many lines, from the first on and not counting blank ones, are stored
     */
    public <T> long append(HttpServletRequest request, Function<String, T> convert, StreamRepository<T> stream)
            throws IOException {
        try (var lines = new RequestLines(request)) {
            var converted = new AtomicLong();
            try {
                return stream.appendAll(
                        Stream.generate(lines::next).takeWhile(Objects::nonNull).map(line -> {
                            T message = convert.apply(line);
                            converted.incrementAndGet();
                            return message;
                        }));
            } catch (IncompleteAppendException failure) {
                throw Problems.of(failure).with("stored", failure.stored());
            } catch (InvalidMessageException refusal) {
                throw Problem.badRequest(refusal.reason(), "Mend or remove the line, and send the file again.")
                        .atLine(lines.number())
                        .with("stored", refusal.position());
            } catch (RuntimeException badLine) {
                throw Problems.of(badLine).atLine(lines.number()).with("stored", converted.get());
            }
        }
    }

    private <L> L parse(String line, Class<L> type) {
        L value = json.readValue(line, type);
        if (value == null) {
            throw Problems.notOneObject();
        }
        return value;
    }
}
