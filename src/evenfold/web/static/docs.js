// Left to itself, Swagger UI may send the description to an online validator.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#docs", validatorUrl: null });
