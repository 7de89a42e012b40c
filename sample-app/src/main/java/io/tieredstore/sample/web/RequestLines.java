package io.tieredstore.sample.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** The lines of a request's body, plain or gzipped, one at a time. A BufferedReader would hold a line of any length. */
final class RequestLines implements AutoCloseable {

    private static final int MAX_LINES = 1_000_000;
    private static final int MAX_LINE_BYTES = 64 * 1024;
    private static final long MAX_DISCARDED_BYTES = 1L << 30;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final InputStream body;
    private final InputStream decoded;
    private final byte[] line = new byte[MAX_LINE_BYTES];
    private int number;

    RequestLines(HttpServletRequest request) throws IOException {
        body = request.getInputStream();
        String encoding = Objects.toString(request.getHeader(HttpHeaders.CONTENT_ENCODING), "identity");
        decoded = new BufferedInputStream(
                switch (encoding.toLowerCase(Locale.ROOT)) {
                    case "identity" -> body;
                    case "gzip" -> gunzip(body);
                    default ->
                        throw new Problem(
                                HttpStatus.UNSUPPORTED_MEDIA_TYPE,
                                "The Content-Encoding is " + encoding + ".",
                                "Use gzip, or none.");
                });
    }

    /** The next line that is not blank, or null at the end. */
    @Nullable
    String next() {
        try {
            String text;
            do {
                text = readLine();
            } while (text != null && text.isBlank());
            return text;
        } catch (CharacterCodingException e) {
            throw Problem.badRequest(
                    "This is not UTF-8.", "Save the file as UTF-8. If it is gzipped, send Content-Encoding: gzip.");
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** The number of the line that was read last, from 1, counting blank ones. */
    int number() {
        return number;
    }

    private @Nullable String readLine() throws IOException {
        number++;
        int next = decoded.read();
        if (next < 0) {
            return null;
        }
        if (number > MAX_LINES) {
            throw tooLarge("A request may have " + MAX_LINES + " lines.", "Send the rest in another request.");
        }
        int length = 0;
        for (; next >= 0 && next != '\n'; next = decoded.read()) {
            if (length == line.length) {
                throw tooLarge("A line may have " + MAX_LINE_BYTES + " bytes.", "Put one object on each line.");
            }
            line[length++] = (byte) next;
        }
        String text =
                UTF_8.newDecoder().decode(ByteBuffer.wrap(line, 0, length)).toString();
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    /** Discards what is unread: many clients listen only after they have sent all, and would miss a refusal. */
    @Override
    public void close() throws IOException {
        try (decoded) {
            var unused = body.skip(MAX_DISCARDED_BYTES);
        }
    }

    private static InputStream gunzip(InputStream body) {
        try {
            return new GZIPInputStream(new BufferedInputStream(body) {
                // On zero, GZIPInputStream silently drops the later parts of concatenated files.
                @Override
                public synchronized int available() {
                    return 1;
                }
            });
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private static Problem unreadable(IOException cause) {
        return Problem.badRequest(
                "The body is damaged or cut short: " + Objects.toString(cause.getMessage(), "it ends early") + ".",
                "Check the file and its Content-Encoding.");
    }

    private static Problem tooLarge(String cause, String remedy) {
        return new Problem(HttpStatus.CONTENT_TOO_LARGE, cause, remedy);
    }
}
