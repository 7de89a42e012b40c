package io.tieredstore.sample.web;

import io.tieredstore.counter.UnknownOutcomeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.http.HttpStatus;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Puts the exceptions of Jackson and of the repositories in the caller's terms. */
final class Problems {

    private static final Logger log = LoggerFactory.getLogger(Problems.class);

    private Problems() {}

    static Problem of(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof JacksonException json) {
            return ofJson(json);
        }
        if (failure instanceof OptimisticLockingFailureException) {
            return new Problem(
                    HttpStatus.CONFLICT,
                    "It was changed or deleted after the version that you sent.",
                    "Fetch it again, and repeat the edit with its current version.");
        }
        log.error("A request failed", failure);
        if (failure instanceof UnknownOutcomeException) {
            return new Problem(
                    HttpStatus.SERVICE_UNAVAILABLE,
                    "It is unknown whether this was counted.",
                    "Repeat it only if it may count twice.");
        }
        return failure instanceof DataAccessException
                ? new Problem(HttpStatus.SERVICE_UNAVAILABLE, "The store failed.", "Try again, or see the log.")
                : new Problem(HttpStatus.INTERNAL_SERVER_ERROR, "The application failed.", "See its log.");
    }

    static Problem notOneObject() {
        return Problem.badRequest("This is not one JSON object.", "Send a single {...}, not an array or a bare value.");
    }

    private static Problem ofJson(JacksonException failure) {
        if (failure instanceof UnrecognizedPropertyException unknown) {
            return Problem.badRequest(
                    "The field '" + unknown.getPropertyName() + "' is unknown.",
                    "Use only " + unknown.getKnownPropertyIds() + ".");
        }
        if (failure instanceof StreamConstraintsException) {
            return new Problem(HttpStatus.CONTENT_TOO_LARGE, "The JSON is too large.", "Keep it under 64 KiB.");
        }
        if (failure instanceof StreamReadException) {
            return Problem.badRequest(
                    "The JSON is malformed: " + failure.getOriginalMessage(), "Send one complete JSON object.");
        }
        if (failure.getPath().isEmpty()) {
            return notOneObject();
        }
        return Problem.badRequest(
                "The field '" + failure.getPath().get(0).getPropertyName() + "' has the wrong kind of value.",
                "Write an id as a string of digits, a number without a fraction, and text as a string.");
    }
}
