package io.tieredstore.sample.device;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.sample.web.JsonLines;
import io.tieredstore.sample.web.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/devices")
class DeviceController {
    private static final int MAX_LATEST = 1000;

    record Stored(long stored) {}

    private final ReadingRepository readings;
    private final JsonLines jsonLines;

    DeviceController(ReadingRepository readings, JsonLines jsonLines) {
        this.readings = readings;
        this.jsonLines = jsonLines;
    }

    @PostMapping(
            path = "/messages",
            consumes = {JsonLines.NDJSON, JsonLines.JSONL})
    Stored receive(
            HttpServletRequest request,
            @RequestParam(defaultValue = "device") String deviceField,
            @RequestParam(defaultValue = "at") String timeField,
            @RequestParam(defaultValue = "type") String typeField)
            throws IOException {
        return new Stored(
                jsonLines.append(request, new ReadingParser(deviceField, timeField, typeField)::parse, readings));
    }

    @GetMapping("/{device}/messages/latest")
    void latest(
            @PathVariable String device,
            @RequestParam(required = false) @Nullable String type,
            @RequestParam(defaultValue = "20") int limit,
            HttpServletResponse response)
            throws IOException {
        if (limit < 1 || limit > MAX_LATEST) {
            throw Problem.badRequest(
                    "The limit is " + limit + ".", "Give 1 to " + MAX_LATEST + ", or ask for a range.");
        }
        send((type == null ? readings.latest(device, limit) : readings.latest(device, type, limit)).stream(), response);
    }

    @GetMapping("/{device}/messages")
    void range(
            @PathVariable String device,
            @RequestParam(required = false) @Nullable String type,
            @RequestParam(required = false) @Nullable String from,
            @RequestParam(required = false) @Nullable String to,
            HttpServletResponse response)
            throws IOException {
        Instant start = from == null ? Instant.MIN : ReadingParser.time("from", from);
        Instant end = to == null ? Instant.MAX : ReadingParser.time("to", to);
        if (start.isAfter(end)) {
            throw Problem.badRequest("'from' is after 'to'.", "Swap them.");
        }
        send(type == null ? readings.range(device, start, end) : readings.range(device, type, start, end), response);
    }

    private static void send(Stream<Reading> found, HttpServletResponse response) throws IOException {
        response.setContentType(JsonLines.NDJSON);
        try {
            for (Iterator<Reading> messages = found.iterator(); messages.hasNext(); ) {
                response.getOutputStream().write((messages.next().body() + "\n").getBytes(UTF_8));
            }
        } catch (DataAccessException e) {
            if (response.isCommitted()) {
                // Breaks the connection, so that a part cannot pass for the whole. With a cause, it would be answered.
                throw new IOException("The store failed during the answer: " + e.getMessage());
            }
            response.reset();
            throw e;
        }
    }
}
