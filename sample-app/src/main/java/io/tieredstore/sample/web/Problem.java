package io.tieredstore.sample.web;

import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponseException;

/** An answer in the form of RFC 9457, whose {@code detail} is the cause and whose {@code remedy} says what to do. */
public final class Problem extends ErrorResponseException {

    private static final long serialVersionUID = 1;

    public Problem(HttpStatus status, String cause, String remedy) {
        super(status);
        setDetail(cause);
        with("remedy", remedy);
    }

    public static Problem badRequest(String cause, String remedy) {
        return new Problem(HttpStatus.BAD_REQUEST, cause, remedy);
    }

    public static Problem notFound(String what) {
        return new Problem(
                HttpStatus.NOT_FOUND,
                "There is no " + what + ".",
                "Check it. Keep ids as strings: JavaScript rounds numbers of this size.");
    }

    public Problem with(String property, Object value) {
        getBody().setProperty(property, value);
        return this;
    }

    Problem atLine(int line) {
        setDetail("Line " + line + ": " + getBody().getDetail());
        return with("line", line);
    }
}
