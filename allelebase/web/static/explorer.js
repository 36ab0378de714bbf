"use strict";

const explorer = document.getElementById("explorer");
SwaggerUIBundle({ url: explorer.dataset.url, domNode: explorer, validatorUrl: null, defaultModelsExpandDepth: 0 });
