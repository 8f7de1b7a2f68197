"""Our forest builder, and tree models as the arrays that the kernels walk."""
