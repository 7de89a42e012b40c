package io.tieredstore.actuate;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.tieredstore.ops.DroppedEntry;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.support.TieredConfigurationException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.json.JsonMapper;

/** {@link TieredOperations} over HTTP, and the console. Actuator maps the write operation only under unrestricted access. */
@WebEndpoint(id = "tiered", defaultAccess = Access.READ_ONLY)
public final class TieredEndpoint {

    record Index(String console, List<String> get, List<String> post) {}

    record Rights(boolean writable, boolean showValues, ServletExchange.@Nullable Csrf csrf) {}

    /** A browser would round a large number. */
    interface IdAsText {
        @JsonFormat(shape = JsonFormat.Shape.STRING)
        long id();
    }

    static final EndpointId ID = EndpointId.of("tiered");

    private static final Logger LOG = LoggerFactory.getLogger(TieredEndpoint.class);
    private static final int STATUS_CONFLICT = 409;
    // Not the application's, whose settings could rename what the console reads.
    private static final JsonMapper JSON = JsonMapper.builder()
            .addMixIn(DroppedEntry.class, IdAsText.class)
            .addMixIn(Task.RestoreDropped.class, IdAsText.class)
            .build();

    private final TieredOperations operations;
    private final Disclosure disclosure;
    private final boolean writable;
    private final Routes reads;
    private final Routes writes;

    public TieredEndpoint(TieredOperations operations, EndpointAccessResolver access, boolean showValues) {
        this.operations = operations;
        this.disclosure = new Disclosure(showValues);
        this.writable = access.accessFor(ID, Access.READ_ONLY) == Access.UNRESTRICTED;
        var api = new Api(disclosure);
        this.reads =
                api.reads().add("access", "", (store, in) -> new Rights(writable, showValues, ServletExchange.csrf()));
        this.writes = api.writes();
    }

    @ReadOperation
    public WebEndpointResponse<byte[]> index() {
        ServletExchange.restrictResponse();
        return json(
                WebEndpointResponse.STATUS_OK,
                new Index(ConsoleFiles.PAGE, reads.paths(), writable ? writes.paths() : List.of()));
    }

    @ReadOperation(produces = MimeTypeUtils.ALL_VALUE)
    public WebEndpointResponse<byte[]> read(@Selector String path, Arguments arguments) {
        ServletExchange.restrictResponse();
        return ConsoleFiles.find(path).orElseGet(() -> answer(reads, path, arguments));
    }

    /** It takes only JSON, which a page on another site cannot send unless CORS allows it. */
    @WriteOperation
    public WebEndpointResponse<byte[]> write(@Selector String path, Arguments arguments) {
        ServletExchange.restrictResponse();
        return answer(writes, path, arguments);
    }

    private WebEndpointResponse<byte[]> answer(Routes routes, String path, Arguments arguments) {
        try {
            return routes.find(path)
                    .map(handler -> json(
                            WebEndpointResponse.STATUS_OK, handler.answer(operations.as(arguments.actor()), arguments)))
                    .orElseGet(() -> failure(
                            WebEndpointResponse.STATUS_NOT_FOUND,
                            "There is no such path for this HTTP method. Use one of " + routes.paths() + "."));
        } catch (InvalidDataAccessApiUsageException e) {
            return failure(WebEndpointResponse.STATUS_BAD_REQUEST, e.getMessage());
        } catch (TieredConfigurationException e) {
            return failure(STATUS_CONFLICT, e.getMessage());
        } catch (DataAccessException e) {
            return failure(WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE, e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("The endpoint failed at {}", path, e);
            return failure(
                    WebEndpointResponse.STATUS_INTERNAL_SERVER_ERROR,
                    "The request failed. The application's log has the cause.");
        }
    }

    private WebEndpointResponse<byte[]> failure(int status, @Nullable String message) {
        return json(status, Map.of("message", disclosure.message(String.valueOf(message))));
    }

    private static WebEndpointResponse<byte[]> json(int status, Object body) {
        return new WebEndpointResponse<>(JSON.writeValueAsBytes(body), status, MimeTypeUtils.APPLICATION_JSON);
    }
}
