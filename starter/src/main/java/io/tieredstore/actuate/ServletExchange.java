package io.tieredstore.actuate;

import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** What Actuator's operations cannot reach: the response's headers and the CSRF token. Without servlets it does nothing. */
final class ServletExchange {

    record Csrf(String header, String token) {}

    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
            + " img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
    private static final boolean SERVLETS =
            ClassUtils.isPresent("jakarta.servlet.Servlet", ServletExchange.class.getClassLoader());
    // Spelt out, since the class is there only if the attribute is.
    private static final String CSRF_ATTRIBUTE = "org.springframework.security.web.csrf.CsrfToken";

    private static final String PATH_VARIABLES = "org.springframework.web.servlet.HandlerMapping.uriTemplateVariables";

    private ServletExchange() {}

    static void restrictResponse() {
        if (SERVLETS && RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes exchange) {
            HttpServletResponse response = exchange.getResponse();
            if (response != null) {
                response.setHeader("Content-Security-Policy", POLICY);
                response.setHeader("X-Content-Type-Options", "nosniff");
                response.setHeader("Cache-Control", "no-store");
            }
        }
    }

    static @Nullable Object pathVariable(String name) {
        return SERVLETS
                        && RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes exchange
                        && exchange.getRequest().getAttribute(PATH_VARIABLES) instanceof Map<?, ?> variables
                ? variables.get(name)
                : null;
    }

    static @Nullable Csrf csrf() {
        if (SERVLETS && RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes exchange) {
            Object attribute = exchange.getRequest().getAttribute(CSRF_ATTRIBUTE);
            if (attribute != null && attribute instanceof CsrfToken token) {
                return new Csrf(token.getHeaderName(), token.getToken());
            }
        }
        return null;
    }
}
