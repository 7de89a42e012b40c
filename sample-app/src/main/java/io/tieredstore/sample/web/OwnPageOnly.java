package io.tieredstore.sample.web;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * There is no login, and listening on loopback does not keep out the other pages in the visitor's browser. This does. Programs
 * such as curl send neither of the headers that tell where a request comes from, and pass.
 */
@Component
class OwnPageOnly extends OncePerRequestFilter {

    private static final Set<String> LOOPBACK = Set.of("127.0.0.1", "localhost", "[::1]");
    private static final Set<String> READING = Set.of("GET", "HEAD");
    private static final String POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

    private final HandlerExceptionResolver problems;

    OwnPageOnly(@Qualifier("handlerExceptionResolver") HandlerExceptionResolver problems) {
        this.problems = problems;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        response.setHeader("Content-Security-Policy", POLICY);
        response.setHeader("X-Content-Type-Options", "nosniff");
        // A site that points its own name at 127.0.0.1 would be of the same origin as the sample.
        if (!LOOPBACK.contains(request.getServerName().toLowerCase(Locale.ROOT))) {
            refuse(
                    request,
                    response,
                    "The sample does not answer under this host name.",
                    "Use 127.0.0.1 or localhost.");
        } else if (!READING.contains(request.getMethod()) && isFromAnotherPage(request)) {
            refuse(
                    request,
                    response,
                    "Another site's page may not change anything here.",
                    "Use the sample's own page, or curl.");
        } else {
            chain.doFilter(request, response);
        }
    }

    private static boolean isFromAnotherPage(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        return (site != null && !site.equals("same-origin"))
                || (origin != null
                        && !origin.equalsIgnoreCase(request.getScheme() + "://" + request.getHeader(HttpHeaders.HOST)));
    }

    private void refuse(HttpServletRequest request, HttpServletResponse response, String cause, String remedy) {
        problems.resolveException(request, response, null, new Problem(HttpStatus.FORBIDDEN, cause, remedy));
    }
}
