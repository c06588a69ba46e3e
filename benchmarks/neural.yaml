# The default network, and the others with a small budget. See docs/neural.md.
rescore:
  neural:
    models:
      attention:
      feedforward: {words: 1000000, epochs: 2}
      dependency: {words: 1000000, epochs: 2}
      recurrent: {words: 800000, epochs: 1}
      lstm: {order: left-to-right, layers: 1, words: 400000, epochs: 1}
      convolutional: {order: left-to-right, words: 400000, epochs: 1}
      inverse: {kind: attention, inverse: true, order: left-to-right, words: 600000, epochs: 1}
