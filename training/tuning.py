"""The sentence model with low-rank additions to its upper layers, and a head on each token."""

import onnx
import torch
from torch import nn
from transformers import AutoModel

from critic.traits.network import prepare

RANK, FROZEN_LAYERS = 24, 2


class Addition(nn.Module):
    def __init__(self, linear):
        super().__init__()
        self.down = nn.Parameter(torch.randn(linear.in_features, RANK) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, linear.out_features))
        linear.register_forward_hook(lambda _, given, out: out + given[0] @ self.down.float() @ self.up.float())


class Tuned(nn.Module):
    def __init__(self, outputs):
        super().__init__()
        self.base = AutoModel.from_pretrained(prepare(), attn_implementation="eager").requires_grad_(False)
        upper = self.base.encoder.layer[FROZEN_LAYERS:]
        self.additions = nn.ModuleList(Addition(part) for part in upper.modules() if isinstance(part, nn.Linear))
        self.drop, self.head = nn.Dropout(0.1), nn.Linear(self.base.config.hidden_size, outputs)

    def forward(self, words, mask=None):
        places = torch.arange(words.shape[1])[None]
        states = self.base.embeddings(inputs_embeds=words, position_ids=places, token_type_ids=places * 0)
        return self.head(self.drop(self.base.encoder(states, attention_mask=mask).last_hidden_state))

    def start_from(self, file):
        """Takes the additions of another tuning."""
        stored = {w.name: torch.tensor(onnx.numpy_helper.to_array(w)) for w in onnx.load(file).graph.initializer}
        self.additions.load_state_dict({name: stored[f"additions.{name}"] for name in self.additions.state_dict()})

    def export(self, file, labels):
        """The model's own weights become inputs, so the file holds only the network and what was trained."""
        self.additions.half()
        torch.onnx.export(
            self.eval(),
            (torch.zeros(2, 5, self.base.config.hidden_size),),
            file,
            input_names=["words"],
            dynamic_axes={"words": {0: "texts", 1: "tokens"}},
            do_constant_folding=False,
            dynamo=False,
        )
        self.additions.float()
        model = onnx.load(file)
        graph = model.graph
        for weight in [weight for weight in graph.initializer if weight.name.startswith("base.")]:
            graph.input.append(onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims))
            graph.initializer.remove(weight)
        for node in graph.node:
            node.doc_string = ""
        onnx.helper.set_model_props(model, {"labels": " ".join(labels)})
        onnx.save(model, file)
