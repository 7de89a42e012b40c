package io.tieredstore.repository.internal;

import io.tieredstore.entity.EntityStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.DecoratingProxy;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.data.repository.CrudRepository;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.util.ReflectionUtils;

/**
 * Stands in front of Spring Data's proxy and answers {@code findById} itself, because the interceptor chain costs
 * several times as much as a local hit.
 *
 * <p>It is left out if the application has redeclared or replaced the method, or made the interface transactional. It is
 * not {@link Advised}, so aspects wrap it rather than join the chain behind it.
 */
final class ReadShortcut implements InvocationHandler {

    private final Object chain;
    private final InvocationHandler chainHandler;
    private final EntityStore<?> store;

    // The proxy class passes the same object on every call, so after the first an identity check finds it.
    private @Nullable Method findById;

    private ReadShortcut(Object chain, EntityStore<?> store) {
        this.chain = chain;
        this.chainHandler = Proxy.getInvocationHandler(chain);
        this.store = store;
    }

    static <T> T inFrontOf(
            T chain, Class<T> repositoryInterface, RepositoryInformation information, EntityStore<?> store) {
        if (!Proxy.isProxyClass(chain.getClass()) || isCustomised(repositoryInterface, information)) {
            return chain;
        }
        Class<?>[] interfaces = Arrays.stream(chain.getClass().getInterfaces())
                .filter(type -> type != Advised.class && type != DecoratingProxy.class)
                .toArray(Class<?>[]::new);
        return repositoryInterface.cast(
                Proxy.newProxyInstance(chain.getClass().getClassLoader(), interfaces, new ReadShortcut(chain, store)));
    }

    private static boolean isCustomised(Class<?> repositoryInterface, RepositoryInformation information) {
        return Arrays.stream(repositoryInterface.getMethods())
                        .filter(method -> method.getName().equals("findById"))
                        .anyMatch(method -> method.getDeclaringClass() != CrudRepository.class
                                || information.isCustomMethod(method))
                || MergedAnnotations.from(repositoryInterface, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
                        .anyMatch(annotation ->
                                annotation.getType().getSimpleName().equals("Transactional"));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method == findById && arguments[0] != null) {
            return store.find(arguments[0]);
        }
        if (findById == null && method.getName().equals("findById")) {
            findById = method;
        }
        if (ReflectionUtils.isEqualsMethod(method)) {
            return proxy == arguments[0];
        }
        return chainHandler.invoke(chain, method, arguments);
    }
}
